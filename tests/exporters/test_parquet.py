import io
from datetime import UTC, date, datetime

import pytest
from pyarrow.parquet import read_table

from focused.exporters import parquet
from focused.items import PageItem
from focused.store import Record
from focused.store.record import FIELDS


def write(items, **options):
    file = io.BytesIO()
    exporter = parquet.ParquetExporter(file, **options)
    exporter.start_exporting()
    for item in items:
        exporter.export_item(item)
    exporter.finish_exporting()
    return read_table(io.BytesIO(file.getvalue()))


def page(**fields):
    return PageItem.of(Record(1, "http://a.test/", **fields))


def test_columns_have_the_same_types_with_and_without_values():
    full = page(score=0.5, published="2021-03-04", fetched_at="2026-05-02T06:00:00Z", tags=["a"])
    table = write([full, page(title="é\ud800")])
    assert (table.schema, tuple(table.column_names)) == (write([]).schema, FIELDS)
    first, second = table.to_pylist()
    assert (first["published"], second["published"]) == (date(2021, 3, 4), None)
    assert first["fetched_at"] == datetime(2026, 5, 2, 6, tzinfo=UTC)
    assert (first["score"], first["tags"], second["title"]) == (0.5, ["a"], "é?")
    assert [str(table[name].type) for name in ("relevant", "depth")] == ["bool", "int64"]


@pytest.mark.parametrize("group_bytes", [1, 2**20])
@pytest.mark.parametrize(
    ("values", "read"),
    [
        ([1, None, 2], [1, None, 2]),
        ([1, 0.5], [1.0, 0.5]),
        ([[], ["a"]], [[], ["a"]]),
        ([{"a": 1}, {"b": "x"}], [{"a": 1, "b": None}, {"a": None, "b": "x"}]),
        ([1, "x", [2]], ["1", "x", "[2]"]),
        ([{}, {}], ["{}", "{}"]),
        ([10**30], [str(10**30)]),
    ],
)
def test_a_pipelines_field_gets_a_type_that_suits_every_row(values, read, group_bytes, monkeypatch):
    monkeypatch.setattr(parquet, "_BYTES_IN_A_ROW_GROUP", group_bytes)
    table = write([page(), *({**page(), "mine": value} for value in values)])
    assert table["mine"].to_pylist() == [None, *read]


def test_fields_are_chosen_and_renamed_and_may_change_their_type():
    item = {"published": "2021-03-04", "relevant": 7, "changed_at": "May"}
    names = {"published": "day", "relevant": "relevant", "changed_at": "when"}
    table = write([item], fields_to_export=names)
    assert table.to_pylist() == [{"day": date(2021, 3, 4), "relevant": 7, "when": "May"}]
