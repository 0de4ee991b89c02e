"""The tables of what the user has decided: marked pages and blocked hosts."""

from collections.abc import Iterable

from focused.store.database import Database
from focused.store.record import timestamp


class Marks:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> dict[int, str]:
        """Return each marked page's key with `yes` or `no`, oldest first. Empty is taken back."""
        return dict(self._database.run("SELECT key, mark FROM marks ORDER BY marked_at, key"))

    def blocked(self) -> list[str]:
        return [host for (host,) in self._database.run("SELECT host FROM blocked ORDER BY host")]

    def write(
        self,
        marks: Iterable[tuple[int, str, str]] = (),
        block: Iterable[str] = (),
        unblock: Iterable[str] = (),
    ) -> None:
        """Store all of these or none. A mark is a page's key, its URL, and `yes`, `no` or empty."""
        run_many, now = self._database.run_many, timestamp()
        with self._database.atomic():
            run_many(
                "INSERT INTO marks VALUES (?, ?, ?, ?) ON CONFLICT (key) "
                "DO UPDATE SET mark = excluded.mark, marked_at = excluded.marked_at",
                [(*mark, now) for mark in sorted(marks)],
            )
            insert = "INSERT INTO blocked VALUES (?, ?) ON CONFLICT DO NOTHING"
            run_many(insert, [(host, now) for host in sorted(block)])
            run_many("DELETE FROM blocked WHERE host = ?", [[host] for host in sorted(unblock)])
