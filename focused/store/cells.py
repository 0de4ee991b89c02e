"""The cells of a user's columns."""

import json
import time
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from focused.store.database import Database
from focused.store.record import AWAITED, NOBODY, Cell, Record, timestamp

_CELL = "value, quote, reader"
_IS_OPEN = f"reader IN ('{AWAITED}', '{NOBODY}')"
_WANTED = "hidden = '' AND status != 'gone'"


class Cells:
    """Anyone may read. To write, give `Store.apply` a `Change`.

    A job also keeps the cells of columns that are not its own, such as an export's.
    """

    def __init__(self, database: Database) -> None:
        self._database = database

    def of_pages(self, keys: Iterable[int]) -> defaultdict[int, dict[str, Cell]]:
        """Return the cells of the job's own columns, by page and by name."""
        # Given a join with the columns, SQLite would go through the cells of all pages.
        columns, names = self.columns(), defaultdict(list)
        for name, digest in columns.items():
            names[digest].append(name)
        blank = {name: Cell(digest, is_filled=False) for name, digest in columns.items()}
        found: defaultdict[int, dict[str, Cell]] = defaultdict(blank.copy)
        condition, value = self._database.among("key", keys)
        query = f"SELECT key, digest, {_CELL} FROM cells WHERE {condition}"
        for key, digest, *cell in self._database.run(query, [value]) if columns else ():
            for name in names[digest]:
                found[key][name] = _to_cell(digest, *cell)
        return found

    def get(self, key: int, digest: int) -> Cell:
        query = f"SELECT {_CELL} FROM cells WHERE key = ? AND digest = ?"
        rows = self._database.run(query, [key, digest])
        return _to_cell(digest, *rows[0]) if rows else Cell(digest, is_filled=False)

    def values(self, digest: int) -> dict[int, Any]:
        """Return a column's values by the pages' keys, without the empty ones."""
        query = "SELECT key, value FROM cells WHERE digest = ? AND value != 'null'"
        return {key: json.loads(value) for key, value in self._database.run(query, [digest])}

    def count_filled(self) -> dict[int, int]:
        """Return how many relevant pages have a value, by the columns' digests."""
        rows = self._database.run(
            "SELECT cells.digest, count(*) FROM cells JOIN pages ON pages.key = cells.key "
            f"WHERE value != 'null' AND relevant = 1 AND {_WANTED} GROUP BY 1"
        )
        return dict(rows)

    def earlier(self, key: int) -> dict[int, Any]:
        """Return the values that a page had before it last changed, by their columns' digests."""
        query = "SELECT digest, earlier FROM cells WHERE key = ? AND earlier IS NOT NULL"
        return {digest: json.loads(value) for digest, value in self._database.run(query, [key])}

    def columns(self) -> dict[str, int]:
        """Return the digests of the job's own columns, by name."""
        return dict(self._database.run("SELECT name, digest FROM own_columns ORDER BY place"))

    def unfilled_ids(self) -> list[int]:
        """Return the ids of the pages that were stored before a column was the job's."""
        rows = self._database.run(
            "SELECT DISTINCT id FROM own_columns, pages WHERE hidden = '' AND NOT EXISTS "
            "(SELECT 1 FROM cells WHERE cells.key = pages.key "
            "AND cells.digest = own_columns.digest AND value IS NOT NULL) ORDER BY id"
        )
        return [page_id for (page_id,) in rows]

    def to_ask(self, keys: Iterable[int] | None = None) -> dict[int, float]:
        """Return the key and score of each relevant page, or of these, that has an open cell."""
        condition, value = self._database.among("pages.key", keys or ())
        rows = self._database.run(
            "SELECT pages.key, score FROM pages JOIN cells ON cells.key = pages.key "
            "JOIN own_columns ON own_columns.digest = cells.digest "
            f"WHERE {_IS_OPEN} AND relevant = 1 AND "
            + (_WANTED if keys is None else f"{_WANTED} AND {condition}"),
            [] if keys is None else [value],
        )
        return dict(rows)

    def claim(self, key: int, seconds: float) -> bool:
        """Note that this worker asks of a page. Return False if another began within `seconds`."""
        rows = self._database.run(
            f"UPDATE cells SET claimed_at = ? WHERE key = ? AND {_IS_OPEN} AND claimed_at < ? "
            "RETURNING key",
            [timestamp(), key, timestamp(time.time() - seconds)],
        )
        return bool(rows)

    def write(self, key: int, cells: Iterable[Cell]) -> None:
        """Store some cells of a page, which ends any claim on them."""
        rows = [
            (key, cell.digest, json.dumps(cell.value, ensure_ascii=False), cell.quote, cell.reader)
            for cell in cells
            if cell.is_filled
        ]
        if rows:
            self._database.run_many(
                f"INSERT INTO cells (key, digest, {_CELL}) VALUES (?, ?, ?, ?, ?) "
                "ON CONFLICT (key, digest) DO UPDATE SET value = excluded.value, "
                "quote = excluded.quote, reader = excluded.reader, claimed_at = ''",
                rows,
            )

    def start_afresh(self, page: Record) -> None:
        """Store the cells of a page's new content. Those that it had become the earlier ones."""
        if page.checks and page.hidden and not page.text:
            self._database.run("DELETE FROM cells WHERE key = ?", [page.key])
        elif page.checks:
            self._database.run(
                f"UPDATE cells SET earlier = CASE WHEN reader != '{AWAITED}' THEN value END, "
                "value = NULL, quote = '', reader = '' WHERE key = ?",
                [page.key],
            )
        self.write(page.key, page.cells.values())

    def write_columns(self, digests: Mapping[str, int]) -> None:
        self._database.run("DELETE FROM own_columns")
        rows = [(place, *column) for place, column in enumerate(digests.items())]
        self._database.run_many("INSERT INTO own_columns VALUES (?, ?, ?)", rows)


def _to_cell(digest: int, value: str | None, quote: str, reader: str) -> Cell:
    return Cell(digest, json.loads(value or "null"), quote, reader, is_filled=value is not None)
