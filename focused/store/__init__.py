"""Where a job lives: its frontier, its pages and their index."""

from pathlib import Path

from focused.store.base import Change, Store, Turn
from focused.store.entry import Entry, State
from focused.store.record import Record, Reply

__all__ = ["Change", "Entry", "Record", "Reply", "State", "Store", "Turn", "open_store"]


def open_store(job: str | None, *, write: bool = False) -> Store:
    """Open the job in a folder. With no folder, make a store that vanishes with the process.

    Writing makes the job if it is missing. Reading is safe while a crawl writes.
    """
    from focused.store.sqlite import open_sqlite

    return open_sqlite(Path(job).expanduser() if job else None, write)
