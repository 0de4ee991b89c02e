"""The questions that exports, searches and reports ask of a job. Nothing here writes."""

import json
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from focused.store.database import Database, Row, placeholders
from focused.store.record import FIELDS, PAGES

_ROWS_AT_ONCE = 5000
_LONG_ROWS_AT_ONCE = 200


class Stub(NamedTuple):
    """The short columns of a page, by which it is chosen, ordered and counted."""

    id: int
    key: int
    number: int
    url: str
    site: str
    score: float
    confidence: float
    relevant: bool
    mark: str
    kind: str
    status: str
    changed_at: str
    news_run: int
    hidden: str


class Step(NamedTuple):
    """A page on the way from a seed."""

    url: str
    title: str = ""
    parent: str = ""
    anchor: str = ""
    """The text of the link that led here."""


_STUB = ", ".join(Stub._fields)


class Catalog:
    def __init__(self, database: Database) -> None:
        self._database = database

    def stubs(self) -> Iterator[Stub]:
        """Yield every page, hidden ones too, without holding them all."""
        return map(Stub._make, self._scan(f"SELECT {_STUB} FROM {PAGES} WHERE", _ROWS_AT_ONCE))

    def stubs_by_id(self, ids: Sequence[int]) -> dict[int, Stub]:
        condition, value = self._database.among("id", ids)
        rows = self._database.run(f"SELECT {_STUB} FROM {PAGES} WHERE {condition}", [value])
        return {row[0]: Stub._make(row) for row in rows}

    def steps(self, urls: Sequence[str]) -> dict[str, Step]:
        """Return the pages at these URLs. URLs have no index, so ask for many at once."""
        columns = "url, coalesce(nullif(headline, ''), title), parent, anchor"
        query = f"SELECT {columns} FROM pages WHERE url IN ({placeholders(urls)})"
        return {row[0]: Step._make(row) for row in self._database.run(query, urls)} if urls else {}

    def links_by_site(self) -> Iterator[tuple[str, list[str]]]:
        """Yield the site of each page that is there to be exported, and the URLs it links to."""
        select = (
            f"SELECT id, site, links FROM {PAGES} JOIN contents ON page = id "
            "WHERE hidden = '' AND status != 'gone' AND"
        )
        for _, site, links in self._scan(select, _LONG_ROWS_AT_ONCE):
            yield site, json.loads(links)

    def added_fields(self) -> list[str]:
        """Return the fields that a user's pipelines or spider gave to any page, as first seen."""
        select = (
            f"SELECT id, amended, items FROM {PAGES} JOIN contents ON page = id "
            "WHERE hidden = '' AND (amended IS NOT NULL OR items != '[]') AND"
        )
        names: dict[str, None] = {}
        for _, amended, items in self._scan(select, _LONG_ROWS_AT_ONCE):
            for item in (json.loads(amended or "{}"), *json.loads(items)):
                names |= dict.fromkeys(item)
        return [name for name in names if name not in FIELDS]

    def languages(self) -> list[str]:
        rows = self._database.run("SELECT DISTINCT language FROM pages")
        return sorted(language for (language,) in rows if language)

    def period(self) -> tuple[str, str]:
        """Return the earliest and the latest `fetched_at`, which are empty if there is no page."""
        [(first, last)] = self._database.run("SELECT min(fetched_at), max(fetched_at) FROM pages")
        return first or "", last or ""

    def has_bodies(self) -> bool:
        return bool(self._database.run("SELECT 1 FROM contents WHERE reply IS NOT NULL LIMIT 1"))

    def waiting_by_host(self) -> dict[str, int]:
        query = "SELECT host, count(*) FROM links WHERE state <= 1 GROUP BY host"
        return dict(self._database.run(query))

    def blocked_hosts(self) -> set[str]:
        return {host for (host,) in self._database.run("SELECT host FROM blocked")}

    def _scan(self, select: str, at_once: int) -> Iterator[Row]:
        """Yield the rows of a query that starts with `id` and lacks its last condition."""
        last = 0
        while rows := self._database.run(f"{select} id > ? ORDER BY id LIMIT ?", [last, at_once]):
            yield from rows
            last = rows[-1][0]
