"""The questions that exports, searches and reports ask of a job. Nothing here writes."""

import json
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from focused.store.database import Database, Row, placeholders
from focused.store.entry import UNFINISHED, LinkKind, State
from focused.store.record import FIELDS, Stub
from focused.verdict import UNREAD

IS_UNREAD = f"reason = '{UNREAD.reason}'"
"""Spelt out, so that the partial index applies."""
SKIPPED = "skipped/"
"""What begins the name of a count of links that were refused, before their reason."""

_ROWS_AT_ONCE = 5000
_LONG_ROWS_AT_ONCE = 200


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
        return map(Stub._make, self._scan(f"SELECT {_STUB} FROM pages WHERE", _ROWS_AT_ONCE))

    def stubs_by_id(self, ids: Sequence[int]) -> dict[int, Stub]:
        condition, value = self._database.among("id", ids)
        rows = self._database.run(f"SELECT {_STUB} FROM pages WHERE {condition}", [value])
        return {row[0]: Stub._make(row) for row in rows}

    def steps(self, urls: Sequence[str]) -> dict[str, Step]:
        """Return the pages at these URLs. URLs have no index, so ask for many at once."""
        columns = "url, coalesce(nullif(headline, ''), title), parent, anchor"
        query = f"SELECT {columns} FROM pages WHERE url IN ({placeholders(urls)})"
        return {row[0]: Step._make(row) for row in self._database.run(query, urls)} if urls else {}

    def links_by_site(self) -> Iterator[tuple[str, list[str]]]:
        """Yield the site of each page that is there to be exported, and the URLs it links to."""
        select = (
            "SELECT id, site, links FROM pages JOIN contents ON page = id "
            "WHERE hidden = '' AND status != 'gone' AND"
        )
        for _, site, links in self._scan(select, _LONG_ROWS_AT_ONCE):
            yield site, json.loads(links)

    def added_fields(self) -> list[str]:
        """Return the fields that a user's pipelines or spider gave to any page, as first seen."""
        select = (
            "SELECT id, amended, items FROM pages JOIN contents ON page = id "
            "WHERE hidden = '' AND (amended IS NOT NULL OR items != '[]') AND"
        )
        names: dict[str, None] = {}
        for _, amended, items in self._scan(select, _LONG_ROWS_AT_ONCE):
            for item in json.loads(items) + ([json.loads(amended)["values"]] if amended else []):
                names |= dict.fromkeys(item)
        return [name for name in names if name not in FIELDS]

    def languages(self) -> list[str]:
        """Step from one language to the next in the index. DISTINCT would read all pages."""
        found, query = [""], "SELECT min(language) FROM pages WHERE language > ?"
        while language := self._database.run(query, found[-1:])[0][0]:
            found.append(language)
        return sorted(found[1:])

    def count_by_language(self) -> list[tuple[str, int, int]]:
        """Return each language with the number of its pages, and of its relevant ones."""
        return self._database.run(
            "SELECT language, count(*), count(nullif(relevant, 0)) FROM pages "
            "WHERE hidden = '' AND language != '' GROUP BY language"
        )

    def period(self) -> tuple[str, str]:
        """Return the earliest and the latest `fetched_at`, which are empty if there is no page."""
        [(first, last)] = self._database.run("SELECT min(fetched_at), max(fetched_at) FROM pages")
        return first or "", last or ""

    def waiting_by_host(self) -> dict[str, int]:
        """Count the links left to fetch, also those that a watch run leaves to an ordinary one."""
        backlog = f"state = {State.BACKLOG} AND kind = {LinkKind.LINK}"
        query = f"SELECT host, count(*) FROM links WHERE {UNFINISHED} OR {backlog} GROUP BY host"
        return dict(self._database.run(query))

    def skipped(self) -> list[tuple[str, int, str]]:
        """Return why things were left out, commonest first: reason, how many, and an example."""
        run = self._database.run
        refused = [
            (name.removeprefix(SKIPPED), count, "")
            for name, count in run("SELECT name, value FROM counts WHERE value > 0")
            if name.startswith(SKIPPED)
        ]
        hidden = run("SELECT hidden, count(*), min(url) FROM pages WHERE hidden != '' GROUP BY 1")
        unfetched = run(
            "SELECT reason, count(*), min(url) FROM links WHERE reason IS NOT NULL GROUP BY 1"
        )
        merged: dict[str, tuple[str, int, str]] = {}
        for reason, count, example in (*refused, *hidden, *unfetched):
            merged[reason] = (reason, count + merged.get(reason, ("", 0, ""))[1], example)
        return sorted(merged.values(), key=lambda row: (-row[1], row[0]))

    def count_put_off(self) -> int:
        query = f"SELECT count(*) FROM links WHERE reason IS NOT NULL AND state = {State.PUT_OFF}"
        found: int = self._database.run(query)[0][0]
        return found

    def put_off_by_host(self) -> list[tuple[str, str, int]]:
        """Return host, reason and the number of links that are put off there for that reason."""
        return self._database.run(
            "SELECT host, reason, count(*) FROM links "
            f"WHERE reason IS NOT NULL AND state = {State.PUT_OFF} GROUP BY 1, 2"
        )

    def count_unread(self) -> int:
        found: int = self._database.run(f"SELECT count(*) FROM pages WHERE {IS_UNREAD}")[0][0]
        return found

    def failed_seeds(self) -> list[tuple[str, str]]:
        return self._database.run(
            f"SELECT url, reason FROM links WHERE reason IS NOT NULL "
            f"AND kind = {LinkKind.SEED} ORDER BY id"
        )

    def _scan(self, select: str, at_once: int) -> Iterator[Row]:
        """Yield the rows of a query that starts with `id` and lacks its last condition."""
        last = 0
        while rows := self._database.run(f"{select} id > ? ORDER BY id LIMIT ?", [last, at_once]):
            yield from rows
            last = rows[-1][0]
