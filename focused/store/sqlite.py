"""The store of one crawl: an SQLite file in the job's folder."""

import json
import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import (
    AbstractContextManager,
    ExitStack,
    closing,
    contextmanager,
    nullcontext,
    suppress,
)
from pathlib import Path
from typing import Any

from focused.errors import FocusedError, WrongCall
from focused.store import locks, migrations
from focused.store.database import FORMAT, Row, StoreError, check_format, placeholders
from focused.store.files import DATABASE_FILE, OLD_LOCK, STEERING_FILE, refuse_links
from focused.store.index import SqliteIndex
from focused.store.store import Store

_APPLICATION_ID = int.from_bytes(b"FCSD")
_PAGE_BYTES = 4096
_CACHE_KIB = 12 * 1024
_LOG_PAGES = 8000  # most commits write the same pages of the indexes, which are then copied once
_CHECKED_BYTES = 256 << 20  # a larger file takes too long to check whole at every start


class FolderStore(Store):
    def __init__(self, folder: Path | None, *, write: bool, steer: bool) -> None:
        database = Sqlite(folder, write=write, steer=steer)
        super().__init__(database, database.index, str(folder or ""))
        self._watched_folder = folder if not write else None

    def is_being_crawled(self) -> bool:
        return self._watched_folder is not None and locks.is_in_use(self._watched_folder)


class Sqlite:
    """Writes gather in one transaction until `commit`, which makes them cheap.

    A crawl opens it to `write`. One who opens it to `steer` holds up that crawl until `close`.
    A reader keeps one view of the job, however long it reads beside them.
    """

    row_lock = ""

    def __init__(self, folder: Path | None, *, write: bool, steer: bool = False) -> None:
        self._job = f"the job {folder}" if folder else "the crawl's temporary store"
        self._folder, self._writes, self._is_copy = folder, write or steer, False
        self.index = SqliteIndex(self)
        self._failure: FocusedError | None = None
        self._held = ExitStack()
        self._gate: AbstractContextManager[None] = nullcontext()
        try:
            self._connection = self._connect(folder, write, steer)
            self._prepare(write, steer)
        except (sqlite3.Error, FocusedError) as error:
            self.close()
            raise self._explain(error) from None

    def _connect(self, folder: Path | None, write: bool, steer: bool) -> sqlite3.Connection:
        if folder is None:
            return self._open("")
        if self._writes:
            refuse_links(folder)
        if write:
            self._held.callback(locks.lock_for_crawl(folder).release)
        elif not (folder / DATABASE_FILE).is_file():
            raise WrongCall(f"{folder} holds no job; a crawl keeps one with -s JOBDIR={folder}")
        if self._writes:
            self._gate = locks.Gate(folder)
        if steer:
            self._held.enter_context(self._gate)
        return self._open(self._uri(folder / DATABASE_FILE, self._writes))

    def _open(self, uri: str) -> sqlite3.Connection:
        """SQLite unlinks a nameless database at once, so even a killed crawl leaves nothing."""
        opened = sqlite3.connect(
            uri,
            timeout=locks.WRITER_SECONDS,
            isolation_level=None,
            uri=True,
            check_same_thread=False,
        )
        return self._held.enter_context(closing(opened))

    def _uri(self, path: Path, write: bool) -> str:
        """Return how to open a file, on a read-only disk too. Refuse one whose end is cut off."""
        has_log = _size(path.with_name(f"{path.name}-wal")) > 0
        # SQLite would read the missing bytes as zeros. A log can complete what a full disk cut.
        if _size(path) % _PAGE_BYTES and not has_log:
            raise WrongCall(f"{self._job} is damaged: the end of {path.name} is missing")
        uri = path.absolute().as_uri()
        if write:
            return uri
        if has_log:
            return f"{uri}?mode=ro"
        # To lock a file in WAL mode, SQLite makes another beside it.
        can_lock = os.access(path, os.W_OK) and os.access(path.parent, os.W_OK)
        return uri if can_lock else f"{uri}?immutable=1"

    def _prepare(self, write: bool, steer: bool) -> None:
        with self._gate:
            found = self._check(write)
            if found < FORMAT and not self._writes:
                self._connection.backup(copy := self._open(""))
                self._connection, self._is_copy = copy, True
            run = self._connection.execute
            run(f"PRAGMA cache_size = -{_CACHE_KIB}")
            run(f"PRAGMA synchronous = {'FULL' if steer else 'NORMAL'}")
            run(f"PRAGMA wal_autocheckpoint = {_LOG_PAGES}")
            if found < FORMAT:
                self._migrate(found)
        if self._folder and self._writes:
            for path in self._folder.glob(f"{STEERING_FILE}*"):
                path.unlink()
        if not self._writes:
            run("BEGIN")

    def _check(self, write: bool) -> int:
        """Refuse a file that is no sound job. Return its format, or 0 if it is empty."""
        if not self._value("SELECT count(*) FROM sqlite_master"):
            if not write:
                raise WrongCall(f"{self._job} is empty")
            return 0
        if self._value("PRAGMA application_id") != _APPLICATION_ID:
            raise WrongCall(f"{self._folder} holds a {DATABASE_FILE} that is no job of focused")
        found: int = self._value("PRAGMA user_version")
        check_format(found, str(self._folder))
        size = self._value("PRAGMA page_count") * self._value("PRAGMA page_size")
        is_cut = self._folder and _size(self._folder / DATABASE_FILE) % _PAGE_BYTES
        is_checked = is_cut or (write and size < _CHECKED_BYTES)
        if is_checked and self._value("PRAGMA quick_check") != "ok":
            raise WrongCall(f"{self._job} is damaged: {DATABASE_FILE} fails SQLite's own check")
        return found

    def _migrate(self, found: int) -> None:
        """Make the tables, or bring them up to date, in one transaction."""
        run = self._connection.execute
        with self._keeping_older_releases_out() if found and self._writes else nullcontext():
            run("PRAGMA journal_mode = WAL")
            run("BEGIN IMMEDIATE")
            self.run_script("" if found else migrations.script("sqlite.sql"))
            self._take_over_steering()
            migrations.upgrade(self, found or 1)
            run(f"PRAGMA application_id = {_APPLICATION_ID}")
            run(f"PRAGMA user_version = {FORMAT}")
            run("COMMIT")

    def _keeping_older_releases_out(self) -> AbstractContextManager[object]:
        """Take the lock that a crawl of formats 1 and 2 holds."""
        assert self._folder
        lock = sqlite3.connect(self._folder / OLD_LOCK, isolation_level=None, timeout=1)
        try:
            lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        except sqlite3.OperationalError:
            lock.close()
            raise locks.in_use(self._folder) from None
        return closing(lock)

    def _take_over_steering(self) -> None:
        """Format 2 kept the tables of steering.sql in a file of their own."""
        self.run_script(migrations.script("steering.sql"))
        if self._folder and (path := self._folder / STEERING_FILE).is_file():
            with closing(sqlite3.connect(self._uri(path, False), uri=True)) as steering:
                tables = {name for (name,) in steering.execute("SELECT name FROM sqlite_master")}
                for table in tables & {"marks", "blocked", "analyses"}:
                    for row in steering.execute(f"SELECT * FROM {table}"):
                        self.run(f"INSERT INTO {table} VALUES ({placeholders(row)})", row)

    def _value(self, sql: str) -> Any:
        return self._connection.execute(sql).fetchone()[0]

    def _begin(self) -> None:
        if not self._connection.in_transaction:
            with self._gate:
                self._connection.execute("BEGIN IMMEDIATE")

    def run(self, sql: str, values: Sequence[Any] = ()) -> list[Row]:
        try:
            if not sql.startswith("SELECT"):
                self._begin()
            return self._connection.execute(sql, values).fetchall()
        except sqlite3.Error as error:
            raise self._fail(error) from None

    def run_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        try:
            self._begin()
            self._connection.executemany(sql, rows)
        except sqlite3.Error as error:
            raise self._fail(error) from None

    def run_script(self, script: str) -> None:
        """`executescript` would commit first."""
        for statement in script.split(";\n"):
            self.run(statement)

    def run_aside(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        if self._is_copy:
            raise StoreError(f"{self._job} has an older format, which a reader leaves as it is")
        if self._writes:
            self.run_many(sql, rows)
            self.commit()
        else:
            with closing(Sqlite(self._folder, write=False, steer=True)) as other:
                other.run_aside(sql, rows)

    def among(self, column: str, numbers: Iterable[int]) -> tuple[str, Any]:
        if len(listed := list(numbers)) == 1:
            return f"{column} = ?", listed[0]
        return f"{column} IN (SELECT value FROM json_each(?))", json.dumps(listed)

    @contextmanager
    def atomic(self) -> Iterator[None]:
        try:
            self._begin()
            yield
        except sqlite3.Error as error:
            raise self._fail(error) from None
        except BaseException as error:
            self._fail(error)
            raise

    def commit(self) -> None:
        self.index.write()
        try:
            self._connection.commit()
        except sqlite3.Error as error:
            raise self._fail(error) from None

    def close(self) -> None:
        with suppress(sqlite3.Error):
            self._held.close()

    def _fail(self, error: BaseException) -> FocusedError:
        """Go back to the last commit and take no more writes, so that no half page is stored."""
        if self._failure is None:
            self._failure = self._explain(error)
            with suppress(sqlite3.Error):
                self._connection.close()
        return self._failure

    def _explain(self, error: BaseException) -> FocusedError:
        if isinstance(error, FocusedError):
            return error
        name = getattr(error, "sqlite_errorname", "")
        if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            return WrongCall(f"{self._job} is damaged: {error}")
        if name.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
            then = "the same command resumes once there is room" if self._folder else "make room"
            return StoreError(
                f"cannot write {self._job} ({error}): is the disk full? If so, {then}"
            )
        return StoreError(f"cannot use {self._job}: {error}")


def _size(path: Path) -> int:
    try:
        return path.stat().st_size
    except FileNotFoundError:
        return 0
