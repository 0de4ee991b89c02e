"""The questions that the web page asks of a job. The database sorts and counts, for speed."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

from focused.store.catalog import Stub
from focused.store.database import Database
from focused.store.record import PAGES

VERDICTS = {
    "relevant": "relevant = 1",
    "all": "1 = 1",
    "irrelevant": "relevant = 0",
    "marked": "mark != ''",
}
ORDERS = {
    "latest": "id DESC",
    "best": "CASE WHEN mark = 'yes' THEN 0 WHEN mark = 'no' THEN 3 "
    "WHEN kind = 'content' OR relevant = 1 THEN 1 ELSE 2 END, score DESC, confidence DESC, id",
    "published": "published DESC, id DESC",
}

_POINTS_ON_A_CURVE = 200
_RELEVANT = "sum(CASE WHEN hidden = '' THEN relevant ELSE 0 END)"


class SiteCounts(NamedTuple):
    site: str
    pages: int
    relevant: int
    waiting: int


@dataclass(frozen=True)
class PageFilter:
    """Which pages a list shows. An empty value lets all pass."""

    verdict: str = "all"
    """One of `VERDICTS`."""
    site: str = ""
    status: str = ""
    runs: range | None = None
    """One of these runs must have found the page new, changed or gone."""

    def allows(self, page: Stub) -> bool:
        verdicts = {
            "relevant": page.relevant,
            "irrelevant": not page.relevant,
            "marked": page.mark,
        }
        return bool(verdicts.get(self.verdict, True)) and self.site in ("", page.site)

    def conditions(self) -> Iterator[tuple[str, list[object]]]:
        yield f"hidden = '' AND {VERDICTS[self.verdict]}", []
        yield ("status = ?", [self.status]) if self.status else ("status != 'gone'", [])
        if self.site:
            yield "site = ?", [self.site]
        if self.runs is not None:
            yield "news_run >= ? AND news_run < ?", [self.runs.start, self.runs.stop]


class Browsing:
    def __init__(self, database: Database) -> None:
        self._database = database

    def ids(self, wanted: PageFilter, order: str, start: int, count: int) -> list[int]:
        """Return the ids of a stretch of the wanted pages, in one of `ORDERS`."""
        where, values = _where(wanted)
        query = f"SELECT id FROM {PAGES} WHERE {where} ORDER BY {ORDERS[order]} LIMIT ? OFFSET ?"
        return [page_id for (page_id,) in self._database.run(query, [*values, count, start])]

    def count(self, wanted: PageFilter) -> int:
        where, values = _where(wanted)
        found: int = self._database.run(f"SELECT count(*) FROM {PAGES} WHERE {where}", values)[0][0]
        return found

    def least_certain(self, count: int) -> list[int]:
        """Return the ids of the unmarked pages of content whose confidence is nearest to a half."""
        rows = self._database.run(
            f"SELECT id FROM {PAGES} WHERE hidden = '' AND status != 'gone' AND mark = '' "
            "AND kind = 'content' ORDER BY abs(confidence - 0.5), id LIMIT ?",
            [count],
        )
        return [page_id for (page_id,) in rows]

    def sites(self) -> list[SiteCounts]:
        """Return each host that has pages or waiting links, blocked or not, the best first."""
        rows = self._database.run(
            "SELECT site, sum(fetched), sum(found), sum(waiting) FROM ("
            f"SELECT site, count(*) AS fetched, {_RELEVANT} AS found, 0 AS waiting "
            f"FROM {PAGES} GROUP BY site UNION ALL "
            "SELECT host, 0, 0, count(*) FROM links WHERE state <= 1 GROUP BY host"
            ") counted GROUP BY site ORDER BY 3 DESC, 2 DESC, 4 DESC, site"
        )
        return [SiteCounts(*row) for row in rows]

    def harvest(self, pages: int) -> list[tuple[int, int]]:
        """Return pages fetched and how many were relevant, at even steps through so many pages."""
        rows = self._database.run(
            f"SELECT number / ? AS step, count(*), {_RELEVANT} "
            f"FROM {PAGES} GROUP BY step ORDER BY step",
            [pages // _POINTS_ON_A_CURVE + 1],
        )
        fetched = accumulate((row[1] for row in rows), initial=0)
        return list(zip(fetched, accumulate((row[2] for row in rows), initial=0), strict=True))


def _where(wanted: PageFilter) -> tuple[str, list[object]]:
    conditions = list(wanted.conditions())
    values = [value for _, each in conditions for value in each]
    return " AND ".join(condition for condition, _ in conditions), values
