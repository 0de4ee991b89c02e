"""The tables of fetched pages."""

import json
import zlib
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import msgpack

from focused.store.database import Database, Row
from focused.store.index import Index, Words
from focused.store.record import Record, Reply

_SHORT = (
    *("key", "url", "score", "relevant", "title", "snippet", "matched", "depth", "parent"),
    *("anchor", "status", "fetched_at", "changed_at", "content_type", "language", "number", "run"),
    *("hidden", "copy_of", "canonical", "etag", "last_modified", "checks", "changes"),
    "title_is_given",
)
_LONG = ("h1", "h2", "text", "links", "amended", "reply")
_LISTS = ("matched", "h1", "h2", "links")
_FLAGS = ("relevant", "title_is_given")
_SELECT = f"SELECT id, {', '.join(_SHORT + _LONG)} FROM pages JOIN contents ON page = id"
_BATCH = 100
_PAGES_PER_BAND = 8


class Pages:
    def __init__(self, database: Database, index: Index) -> None:
        self._database = database
        self._index = index

    def get(self, key: int) -> Record | None:
        rows = self._database.run(f"{_SELECT} WHERE key = ?", [key])
        return _to_record(rows[0]) if rows else None

    def by_ids(self, ids: Sequence[int]) -> Iterator[Record]:
        """Yield pages in the order given, reading a few at a time."""
        for start in range(0, len(ids), _BATCH):
            batch = ids[start : start + _BATCH]
            condition, value = self._database.among("id", batch)
            rows = {
                row[0]: row for row in self._database.run(f"{_SELECT} WHERE {condition}", [value])
            }
            yield from (_to_record(rows[page_id]) for page_id in batch if page_id in rows)

    def exported_ids(self, before_run: int | None = None) -> list[int]:
        """Return the ids of the pages that are not hidden, in the order of their fetches."""
        rows = self._database.run("SELECT id, run FROM pages WHERE hidden = '' ORDER BY number")
        return [page_id for page_id, run in rows if before_run is None or run < before_run]

    def best(self, count: int) -> list[tuple[float, str, str]]:
        """Return the score, title and URL of the best pages."""
        return self._database.run(
            "SELECT score, title, url FROM pages WHERE hidden = '' AND status != 'gone' "
            "AND score > 0 ORDER BY score DESC, number LIMIT ?",
            [count],
        )

    def tally(self) -> list[tuple[str, str, int, int, int]]:
        """Count pages by `hidden`, `status`, `relevant` and `run`."""
        columns = "hidden, status, relevant, run"
        return self._database.run(f"SELECT {columns}, count(*) FROM pages GROUP BY {columns}")

    def likely_originals(self, bands: Sequence[int], count: int) -> list[Record]:
        """Return the pages that share the most of these bands."""
        # A site's template can put a band on all of its pages, so each band's share is capped.
        one_band = (
            "SELECT * FROM (SELECT page FROM bands WHERE band = ? ORDER BY page DESC LIMIT ?) b"
        )
        rows = self._database.run(
            f"SELECT page FROM ({' UNION ALL '.join([one_band] * len(bands))}) found "
            "GROUP BY page ORDER BY count(*) DESC, page LIMIT ?",
            [*(value for band in bands for value in (band, _PAGES_PER_BAND)), count],
        )
        found = self.by_ids([page_id for (page_id,) in rows])
        return [record for record in found if record.status != "gone"]

    def put(self, record: Record, words: Words | None, bands: Iterable[int]) -> None:
        """Store a page in place of any earlier version."""
        run = self._database.run
        if record.checks:
            for (old_id,) in run("DELETE FROM pages WHERE key = ? RETURNING id", [record.key]):
                run("DELETE FROM contents WHERE page = ?", [old_id])
        [(page_id,)] = run(
            f"INSERT INTO pages ({', '.join(_SHORT)}) VALUES ({_marks(_SHORT)}) RETURNING id",
            _values(record, _SHORT),
        )
        run(
            f"INSERT INTO contents (page, {', '.join(_LONG)}) VALUES (?, {_marks(_LONG)})",
            [page_id, *_values(record, _LONG)],
        )
        if distinct := set(bands):
            run(
                f"INSERT INTO bands (band, page) VALUES {', '.join(['(?, ?)'] * len(distinct))}",
                [value for band in distinct for value in (band, page_id)],
            )
        if words:
            self._index.add(page_id, words)

    def touch(self, record: Record) -> None:
        """Store what a revisit learned of a page whose content is as it was."""
        assignments = ", ".join(f"{name} = ?" for name in _SHORT[1:])
        self._database.run(
            f"UPDATE pages SET {assignments} WHERE key = ?",
            [*_values(record, _SHORT[1:]), record.key],
        )
        self.amend(record.key, None)

    def amend(self, key: int, item: dict[str, Any] | None) -> None:
        self._database.run(
            "UPDATE contents SET amended = ? WHERE page = (SELECT id FROM pages WHERE key = ?)",
            [_to_column("amended", item), key],
        )

    def drop(self, key: int) -> None:
        self._database.run("UPDATE pages SET hidden = 'dropped' WHERE key = ?", [key])


def _marks(names: Sequence[str]) -> str:
    return ", ".join("?" * len(names))


def _values(record: Record, names: Sequence[str]) -> list[Any]:
    return [_to_column(name, getattr(record, name)) for name in names]


def _to_column(name: str, value: Any) -> Any:
    if value is None:
        return None
    if name in _LISTS or name == "amended":
        return json.dumps(value, ensure_ascii=False, default=str)
    if name == "reply":
        return zlib.compress(msgpack.packb([value.status, value.headers, value.body]), 1)
    return int(value) if name in _FLAGS else value


def _to_record(row: Row) -> Record:
    values = dict(zip(_SHORT + _LONG, row[1:], strict=True))
    for name in _LISTS:
        values[name] = json.loads(values[name])
    for name in _FLAGS:
        values[name] = bool(values[name])
    if values["amended"] is not None:
        values["amended"] = json.loads(values["amended"])
    if values["reply"] is not None:
        status, headers, body = msgpack.unpackb(zlib.decompress(values["reply"]))
        values["reply"] = Reply(status, [(name, value) for name, value in headers], body)
    return Record(**values)
