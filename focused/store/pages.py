"""The tables of fetched pages."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import fields
from typing import Any, NamedTuple

from focused.net.urls import key_of
from focused.store.cells import Cells
from focused.store.database import Database, Row, placeholders
from focused.store.record import LONG_COLUMNS, SHORT_COLUMNS, Record
from focused.utils.steps import in_parts

EARLIER_TEXTS = 5
"""How many of a page's earlier texts are kept."""

_LISTS = frozenset(each.name for each in fields(Record) if each.default_factory is list)
_FLAGS = frozenset(each.name for each in fields(Record) if each.type is bool)
_CHECKED = (
    *("url", "site", "status", "fetched_at", "changed_at", "run", "news_run"),
    *("etag", "last_modified", "checks", "changes"),
    *("headline", "published", "author", "description", "tags", "license", "reserved"),
)
_READ = (*SHORT_COLUMNS, *LONG_COLUMNS)

_SELECT = f"SELECT id, {', '.join(_READ)} FROM pages JOIN contents ON page = id"
_to_json = json.JSONEncoder(ensure_ascii=False, default=str).encode
_BATCH = 100
_PAGES_PER_BAND = 8


class EarlierText(NamedTuple):
    changed_at: str
    """When this text was first fetched."""
    title: str
    text: str


class Pages:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, key: int) -> Record | None:
        rows = self._database.run(f"{_SELECT} WHERE key = ?", [key])
        return self._records(rows)[0] if rows else None

    def by_ids(self, ids: Sequence[int]) -> Iterator[Record]:
        """Yield pages in the order given, reading a few at a time."""
        for batch in in_parts(ids, _BATCH):
            condition, value = self._database.among("id", batch)
            rows = {
                row[0]: row for row in self._database.run(f"{_SELECT} WHERE {condition}", [value])
            }
            yield from self._records([rows[page_id] for page_id in batch if page_id in rows])

    def _records(self, rows: list[Row]) -> list[Record]:
        records = [*map(_to_record, rows)]
        cells = Cells(self._database).of_pages(record.key for record in records)
        for record in records:
            record.cells = cells[record.key]
        return records

    def exported_ids(self, before_run: int | None = None) -> list[int]:
        """Return the ids of the pages that are not hidden, in the order of their fetches."""
        rows = self._database.run("SELECT id, run FROM pages WHERE hidden = '' ORDER BY number")
        return [page_id for page_id, run in rows if before_run is None or run < before_run]

    def all_ids(self) -> list[int]:
        """Return the ids of all pages, hidden ones too, in the order of their fetches."""
        return [row[0] for row in self._database.run("SELECT id FROM pages ORDER BY number")]

    def most_doubtful_keys(self, count: int) -> list[int]:
        """Return the keys of the unmarked pages whose confidence is nearest to even."""
        rows = self._database.run(
            "SELECT key FROM pages WHERE hidden = '' AND mark = '' "
            "ORDER BY abs(confidence - 0.5), id LIMIT ?",
            [count],
        )
        return [key for (key,) in rows]

    def keys_at(self, urls: Iterable[str]) -> dict[str, int]:
        """Return the key of the page that each URL stands for. Unknown URLs are left out.

        A URL that redirected stands for the page that it led to, and a duplicate for its original.
        """
        rows = self._database.run("SELECT key, url, copy_of FROM pages")
        by_url = {url: key for key, url, _ in rows}
        shown = {key: by_url.get(copy_of, key) for key, _, copy_of in rows}
        keys = {url: by_url.get(url) or key_of(url) for url in urls}
        condition, value = self._database.among("key", keys.values())
        query = f"SELECT key, alias_of FROM links WHERE {condition} AND alias_of IS NOT NULL"
        owners: dict[int, int] = dict(self._database.run(query, [value]))
        found = {url: shown.get(key) or shown.get(owners.get(key, 0)) for url, key in keys.items()}
        return {url: key for url, key in found.items() if key}

    def best(self, count: int) -> list[tuple[float, str, str]]:
        """Return the score, headline and URL of the best pages: relevant ones, if there are any."""
        rows = self._database.run(
            "SELECT relevant, score, coalesce(nullif(headline, ''), title), url "
            "FROM pages WHERE hidden = '' AND status != 'gone' AND mark != 'no' "
            "AND (score > 0 OR relevant = 1) ORDER BY mark = 'yes' DESC, relevant DESC, "
            "kind = 'content' DESC, score DESC, confidence DESC, number LIMIT ?",
            [count],
        )
        return [row[1:] for row in rows if row[0] == rows[0][0]]

    def best_relevant(self, count: int) -> list[tuple[int, str, str, str]]:
        """Return the key, URL, content type and language of the best relevant pages."""
        return self._database.run(
            "SELECT key, url, content_type, language FROM pages WHERE relevant = 1 AND hidden = '' "
            "AND status != 'gone' ORDER BY score DESC, number LIMIT ?",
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
            f"WHERE (SELECT hidden IN ('', 'dropped') AND status != 'gone' FROM pages "
            "WHERE id = page) "
            "GROUP BY page ORDER BY count(*) DESC, page LIMIT ?",
            [*(value for band in bands for value in (band, _PAGES_PER_BAND)), count],
        )
        return [*self.by_ids([page_id for (page_id,) in rows])]

    def with_band(self, band: int, count: int) -> list[Record]:
        """Return the latest pages that were stored with a band."""
        query = "SELECT page FROM bands WHERE band = ? ORDER BY page DESC LIMIT ?"
        return [*self.by_ids([page_id for (page_id,) in self._database.run(query, [band, count])])]

    def put(self, record: Record, bands: Iterable[int]) -> int:
        """Store a page, and return its id. `retire` must have removed any earlier version."""
        run = self._database.run
        short, long = _values(record, SHORT_COLUMNS), _values(record, LONG_COLUMNS)
        [(page_id,)] = run(
            f"INSERT INTO pages ({', '.join(SHORT_COLUMNS)}) "
            f"VALUES ({placeholders(short)}) RETURNING id",
            short,
        )
        run(
            f"INSERT INTO contents (page, {', '.join(LONG_COLUMNS)}) "
            f"VALUES (?, {placeholders(long)})",
            [page_id, *long],
        )
        if distinct := set(bands):
            run(
                f"INSERT INTO bands (band, page) VALUES {', '.join(['(?, ?)'] * len(distinct))}",
                [value for band in distinct for value in (band, page_id)],
            )
        return int(page_id)

    def retire(self, key: int) -> bool:
        """Remove a page, and keep its text among the earlier ones. Return if it was relevant."""
        run = self._database.run
        run(
            "INSERT INTO earlier_texts SELECT key, id, changed_at, title, text "
            "FROM pages JOIN contents ON page = id WHERE key = ? AND text != '' "
            "AND hidden NOT IN ('wall', 'duplicate')",
            [key],
        )
        run(
            "DELETE FROM earlier_texts WHERE key = ? AND page NOT IN "
            "(SELECT page FROM earlier_texts WHERE key = ? ORDER BY page DESC LIMIT ?)",
            [key, key, EARLIER_TEXTS],
        )
        # Its bands and words stay, and lead to no page.
        for old_id, relevant in run(
            "DELETE FROM pages WHERE key = ? RETURNING id, relevant", [key]
        ):
            run("DELETE FROM contents WHERE page = ?", [old_id])
            run("DELETE FROM bodies WHERE key = ?", [key])
            return bool(relevant)
        return False

    def touch(self, record: Record) -> None:
        """Store what a revisit learned of a page whose content is as it was."""
        assignments = ", ".join(f"{name} = ?" for name in _CHECKED)
        self._database.run(
            f"UPDATE pages SET {assignments} WHERE key = ?",
            [*_values(record, _CHECKED), record.key],
        )
        self.amend(record.key, None)

    def revise(self, key: int, values: Mapping[str, Any]) -> list[int]:
        """Set some short columns of a page. Return the keys of the pages that this has changed."""
        run = self._database.run
        rows = run(
            f"UPDATE pages SET {', '.join(f'{name} = ?' for name in values)} "
            "WHERE key = ? RETURNING key, url",
            [*(_to_column(name, value) for name, value in values.items()), key],
        )
        if rows and (original := values.get("copy_of")):
            rows += run(
                "UPDATE pages SET copy_of = ? WHERE copy_of = ? AND copy_of != '' "
                "RETURNING key, url",
                [original, rows[0][1]],
            )
        return [changed for changed, _ in rows]

    def known(self, keys: Iterable[int]) -> set[int]:
        """Return those of these keys that have a page."""
        condition, value = self._database.among("key", keys)
        rows = self._database.run(f"SELECT key FROM pages WHERE {condition}", [value])
        return {key for (key,) in rows}

    def earlier_texts(self, key: int) -> list[EarlierText]:
        """Return the texts that a page had before it changed, latest first."""
        rows = self._database.run(
            "SELECT changed_at, title, text FROM earlier_texts WHERE key = ? ORDER BY page DESC",
            [key],
        )
        return [EarlierText(*row) for row in rows]

    def analysis(self, key: int, name: str) -> Any:
        """Return what `Store.keep_analyses` kept of a page under this name, or None."""
        query = "SELECT value FROM analyses WHERE key = ? AND name = ?"
        rows = self._database.run(query, [key, name])
        return json.loads(rows[0][0]) if rows else None

    def amend(self, key: int, amendment: dict[str, Any] | None) -> None:
        self._database.run(
            "UPDATE contents SET amended = ? WHERE page = (SELECT id FROM pages WHERE key = ?)",
            [_to_column("amended", amendment), key],
        )

    def add_item(self, key: int, item: dict[str, Any]) -> None:
        """Keep an item that a user's spider made of a page."""
        query = "SELECT page, items FROM pages JOIN contents ON page = id WHERE key = ?"
        for page_id, items in self._database.run(query, [key]):
            longer = _to_column("items", [*json.loads(items), item])
            self._database.run("UPDATE contents SET items = ? WHERE page = ?", [longer, page_id])


def _values(record: Record, names: Sequence[str]) -> list[Any]:
    return [_to_column(name, getattr(record, name)) for name in names]


def _to_column(name: str, value: Any) -> Any:
    if value is None:
        return None
    if name in _LISTS or name == "amended":
        return "[]" if value == [] else _to_json(value)
    return int(value) if name in _FLAGS else value


def _to_record(row: Row) -> Record:
    values = dict(zip(_READ, row[1:], strict=True))
    for name in _LISTS:
        values[name] = [] if values[name] == "[]" else json.loads(values[name])
    for name in _FLAGS:
        values[name] = bool(values[name])
    if values["amended"] is not None:
        values["amended"] = json.loads(values["amended"])
    return Record(**values)
