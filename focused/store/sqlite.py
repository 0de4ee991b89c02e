"""The store of one process: an SQLite file in the job's folder."""

import json
import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from focused.errors import FocusedError, WrongCall
from focused.store import migrations
from focused.store.database import FORMAT, JobInUse, Row, StoreError, check_format
from focused.store.index import SqliteIndex
from focused.store.store import Store

FILE_NAME = "job.sqlite"
STEERING_FILE = "steering.sqlite"
_APPLICATION_ID = int.from_bytes(b"FCSD")
_PAGE_BYTES = 4096
_BRIEF_SECONDS = 120
_CACHE_KIB = 32 * 1024
_LOG_PAGES = 8000  # most commits write the same pages of the indexes, which are then copied once
_CHECKED_BYTES = 256 << 20  # a larger file takes too long to check whole at every start


def open_sqlite(folder: Path | None, write: bool, steer: bool, briefly: bool) -> Store:
    database = SteeredSqlite(folder, False) if steer else Sqlite(folder, write, briefly)
    return Store(database, database.index, str(folder or ""))


class Sqlite:
    """Writes gather in one open transaction until `commit`, which makes them cheap."""

    def __init__(self, folder: Path | None, write: bool, briefly: bool = False) -> None:
        self._job = f"the job {folder}" if folder else "the crawl's temporary store"
        self._folder = folder
        self.index = SqliteIndex(self)
        self._failure: FocusedError | None = None
        self._locks = _locks(folder, briefly) if folder and write else []
        try:
            self._connection = self._connect(write)
            self._prepare(write)
        except (sqlite3.Error, FocusedError) as error:
            self.close()
            raise self._explain(error) from None

    def _connect(self, write: bool) -> sqlite3.Connection:
        if self._folder is None:
            # SQLite unlinks a nameless database at once, so even a killed crawl leaves nothing.
            return sqlite3.connect("", isolation_level=None)
        path = self._folder / FILE_NAME
        if not write and not path.is_file():
            raise WrongCall(
                f"{self._folder} holds no job; a crawl keeps one with -s JOBDIR={self._folder}"
            )
        return sqlite3.connect(self._uri(path, write), uri=True, isolation_level=None, timeout=30)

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

    def _prepare(self, write: bool) -> None:
        run = self._connection.execute
        found = self._check(write)
        run(f"PRAGMA cache_size = -{_CACHE_KIB}")
        run("PRAGMA synchronous = NORMAL")
        run(f"PRAGMA wal_autocheckpoint = {_LOG_PAGES}")
        if write and found < FORMAT:
            self._migrate(found)
        self._attach_steering(write)
        # A reader keeps one view of the job, however long it reads beside a crawl.
        run("BEGIN")
        for statement in migrations.stand_ins(run("PRAGMA user_version").fetchone()[0], "main"):
            run(statement)

    def _check(self, write: bool) -> int:
        """Refuse a file that is no sound job. Return its format, or 0 if it is empty."""
        if not self._value("SELECT count(*) FROM sqlite_master"):
            if not write:
                raise WrongCall(f"{self._job} is empty")
            return 0
        if self._value("PRAGMA application_id") != _APPLICATION_ID:
            raise WrongCall(f"{self._folder} holds a {FILE_NAME} that is no job of focused")
        found: int = self._value("PRAGMA user_version")
        check_format(found, str(self._folder))
        size = self._value("PRAGMA page_count") * self._value("PRAGMA page_size")
        is_cut = self._folder and _size(self._folder / FILE_NAME) % _PAGE_BYTES
        is_checked = is_cut or (write and size < _CHECKED_BYTES)
        if is_checked and self._value("PRAGMA quick_check") != "ok":
            raise WrongCall(f"{self._job} is damaged: {FILE_NAME} fails SQLite's own check")
        return found

    def _migrate(self, found: int) -> None:
        """Make the tables, or bring them up to date, in one transaction."""
        self._connection.execute("PRAGMA journal_mode = WAL")
        first = "" if found else migrations.script("sqlite.sql")
        self._connection.executescript(
            f"BEGIN; {first} {migrations.upgrade(found or 1)} "
            f"PRAGMA application_id = {_APPLICATION_ID}; PRAGMA user_version = {FORMAT}; COMMIT;"
        )

    def _attach_steering(self, write: bool) -> None:
        """Marks and blocks have a file of their own, since a crawl keeps the job's locked."""
        run = self._connection.execute
        path = self._folder and self._folder / STEERING_FILE
        if path and write:
            _connect_steering(path).close()
        if path and path.is_file():
            run("ATTACH ? AS steering", [self._uri(path, write)])
            if self._value("SELECT count(*) FROM steering.sqlite_master WHERE name = 'blocked'"):
                return
        self._connection.executescript(migrations.temporary(migrations.script("steering.sql")))

    def _value(self, sql: str) -> Any:
        return self._connection.execute(sql).fetchone()[0]

    def run(self, sql: str, values: Sequence[Any] = ()) -> list[Row]:
        try:
            return self._connection.execute(sql, values).fetchall()
        except sqlite3.Error as error:
            raise self._fail(error) from None

    def run_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        try:
            self._connection.executemany(sql, rows)
        except sqlite3.Error as error:
            raise self._fail(error) from None

    def run_aside(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        if self._folder is None:
            self.run_many(sql, rows)
            return
        if self._value("PRAGMA user_version") < FORMAT:
            raise StoreError(f"{self._job} has an older format, which a reader leaves as it is")
        try:
            with closing(_connect_steering(self._folder / STEERING_FILE)) as steering, steering:
                steering.executemany(sql, rows)
        except sqlite3.Error as error:
            raise StoreError(f"cannot write {self._job}: {error}") from None

    def among(self, column: str, numbers: Iterable[int]) -> tuple[str, Any]:
        return f"{column} IN (SELECT value FROM json_each(?))", json.dumps(list(numbers))

    @contextmanager
    def atomic(self) -> Iterator[None]:
        try:
            yield
        except BaseException as error:
            self._fail(error)
            raise

    def commit(self) -> None:
        self.index.write()
        self.run("COMMIT")
        self.run("BEGIN")

    def close(self) -> None:
        for connection in (getattr(self, "_connection", None), *self._locks):
            if connection:
                with suppress(sqlite3.Error):
                    connection.close()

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


class SteeredSqlite(Sqlite):
    """Reads a job and writes its marks, whether or not a crawl is running."""

    def _prepare(self, write: bool) -> None:
        super()._prepare(write)
        self._connection.execute("COMMIT")

    def _attach_steering(self, write: bool) -> None:
        super()._attach_steering(write=True)
        self._connection.execute("PRAGMA steering.synchronous = FULL")

    @contextmanager
    def atomic(self) -> Iterator[None]:
        with super().atomic():
            self.run("BEGIN")
            yield
            self.run("COMMIT")

    def commit(self) -> None:
        """Every change is committed as it is made."""


def _connect_steering(path: Path) -> sqlite3.Connection:
    """Open the file of steering.sql's tables for writing, and make it if it is missing."""
    connection = sqlite3.connect(path, timeout=30)
    try:
        connection.execute("PRAGMA journal_mode = WAL")
        connection.executescript(migrations.script("steering.sql"))
    except sqlite3.Error:
        connection.close()
        raise
    return connection


def _size(path: Path) -> int:
    try:
        return path.stat().st_size
    except FileNotFoundError:
        return 0


def is_in_use(folder: Path) -> bool:
    """Whether a crawl is running on the job in a folder."""
    return _is_held(folder / "lock") and not _is_held(folder / "gate")


def _is_held(path: Path) -> bool:
    try:
        uri = f"{path.absolute().as_uri()}?mode=ro"
        with closing(sqlite3.connect(uri, uri=True, timeout=0)) as lock:
            lock.execute("SELECT count(*) FROM sqlite_master")
    except sqlite3.Error as error:
        return error.sqlite_errorname == "SQLITE_BUSY"
    return False


def _locks(folder: Path, briefly: bool) -> list[sqlite3.Connection]:
    """Lock a job for writing. A second crawl is refused, but a brief writer is waited for."""
    if briefly and is_in_use(folder):
        raise JobInUse(f"the job {folder} is in use by another crawl")
    gate = _lock(folder, "gate", _BRIEF_SECONDS)
    try:
        lock = _lock(folder, "lock", timeout=1)  # `is_in_use` holds it for a moment
    except FocusedError:
        gate.close()
        raise
    if briefly:
        return [lock, gate]
    gate.close()
    return [lock]


def _lock(folder: Path, name: str, timeout: float) -> sqlite3.Connection:
    """Hold a lock that works on every system and ends with the process, however that ends."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = sqlite3.connect(folder / name, isolation_level=None, timeout=timeout)
        lock.execute("PRAGMA journal_mode = OFF")
        lock.execute("BEGIN EXCLUSIVE")
    except (OSError, sqlite3.Error) as error:
        if getattr(error, "sqlite_errorname", "") == "SQLITE_BUSY":
            raise JobInUse(f"the job {folder} is in use by another crawl") from None
        raise WrongCall(f"cannot keep a job in {folder}: {error}") from None
    return lock
