import io
import json

import pytest

from focused.exporters.json import JsonExporter, JsonLinesExporter
from focused.items import PageItem

PAGES = [{"url": "http://a.test/é", "h1": ["鷺"]}, {"url": "http://a.test/2", "text": "x" * 50_000}]


@pytest.mark.parametrize("indent", [None, 0, 2])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "latin-1", None])
def test_the_array_on_disk_is_whole_after_every_page(tmp_path, indent, encoding):
    path = tmp_path / "out.json"
    with path.open("wb") as file:
        exporter = JsonExporter(file, encoding=encoding, indent=indent)
        exporter.start_exporting()
        assert json.loads(path.read_bytes()) == []
        for count, page in enumerate(PAGES, start=1):
            exporter.export_item(PageItem(page))
            assert json.loads(path.read_bytes()) == PAGES[:count]
        exporter.finish_exporting()
    assert json.loads(path.read_bytes()) == PAGES


def test_a_file_that_only_appends_gets_one_bracket(tmp_path):
    with (tmp_path / "out.json").open("ab") as file:
        exporter = JsonExporter(file, encoding="utf-8")
        exporter.start_exporting()
        exporter.export_item({"a": 1})
        exporter.export_item({"a": 2})
        exporter.finish_exporting()
    assert (tmp_path / "out.json").read_text() == '[{"a": 1},{"a": 2}]\n'


def test_each_line_is_on_disk_at_once_and_readable(tmp_path):
    with (tmp_path / "out.jsonl").open("wb") as file:
        JsonLinesExporter(file, encoding="utf-8").export_item({"title": "héron \ud800"})
        assert (tmp_path / "out.jsonl").read_text("utf-8") == '{"title": "héron \\ud800"}\n'


def test_fields_are_chosen_and_renamed():
    file = io.BytesIO()
    JsonLinesExporter(file, fields_to_export={"score": "s"}).export_item(PageItem(url="u", score=1))
    assert file.getvalue() == b'{"s": 1}\n'
