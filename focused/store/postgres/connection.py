"""A connection to PostgreSQL that outlasts a restart of the server."""

import logging
import re
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import lru_cache
from itertools import count
from typing import Any, TypeVar

import psycopg
from psycopg.adapt import Dumper
from psycopg.conninfo import make_conninfo
from psycopg.types.numeric import FloatLoader, Int8Dumper

from focused.store.database import Row, StoreError
from focused.store.postgres.dsn import Address

logger = logging.getLogger(__name__)

Result = TypeVar("Result")

OUTAGE_SECONDS = 120.0
"""How long a worker keeps trying to reach the server."""

BEGIN_READING = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"

_RETRY_SECONDS = 0.25
_CONFLICTS = ("40001", "40P01")  # a serialisation failure, a deadlock
_LITERAL_OR_MARK = re.compile(r"'[^']*'|\?")
# Without these, a server that vanishes from the network is waited for by the hour.
_DEFAULT_PARAMETERS: dict[str, Any] = {
    "connect_timeout": 10,
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "tcp_user_timeout": 30_000,
    "fallback_application_name": "focused",
}


class _Interrupted(StoreError):
    """The work may succeed if it is done again from its start."""


class _TextDumper(Dumper):
    """PostgreSQL's text can hold neither NUL nor half of a surrogate pair."""

    def dump(self, obj: str) -> bytes:
        return obj.replace("\0", "\ufffd").encode(errors="replace")


class Postgres:
    """A worker's statements commit one by one. A reader keeps one view of the job."""

    row_lock = "FOR UPDATE"

    def __init__(self, address: Address, *, write: bool, idle_seconds: float) -> None:
        self._address = address
        self._write = write
        self._settings = {"search_path": f'"{address.schema}"', "jit": "off"}
        if write:
            self._settings |= {
                # A worker that is paused in a transaction must not keep its locks.
                "idle_in_transaction_session_timeout": str(round(idle_seconds * 1000)),
                "default_transaction_isolation": "read committed",
                # A plan that is made while the tables are tiny must stay good as they grow.
                "enable_seqscan": "off",
                "enable_bitmapscan": "off",
                "plan_cache_mode": "force_generic_plan",
                "default_toast_compression": "lz4",
            }
        else:
            self._settings["work_mem"] = "32MB"  # in which a common word's pages can be sorted
        self._is_part_of_more = False
        self._failure: StoreError | None = None
        try:
            self._connect()
        except psycopg.Error as error:
            raise StoreError(f"cannot reach {address.name}: {_cause(error)}") from None

    def run(self, sql: str, values: Sequence[Any] = ()) -> list[Row]:
        """A statement that stands alone must bear being sent again after an outage."""
        if self._is_part_of_more:
            return self._execute(sql, values)
        return self.persist(lambda: self._execute(sql, values))

    def run_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        for values in rows:
            self.run(sql, values)

    def run_aside(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        with closing(Postgres(self._address, write=True, idle_seconds=0)) as other, other.atomic():
            other.run_many(sql, rows)

    def run_script(self, script: str, values: Sequence[Any] | None = None) -> list[Row]:
        """Send several statements, with `%s` for their values, and return the first one's rows."""
        script = script.replace(") VIRTUAL;", ") STORED;")  # all that PostgreSQL 17 and older can
        with self._explaining(), psycopg.ClientCursor(self._connection) as cursor:
            cursor.execute(script, values)
            return cursor.fetchall() if cursor.description else []

    def among(self, column: str, numbers: Iterable[int]) -> tuple[str, Any]:
        return f"{column} = ANY(?::bigint[])", f"{{{','.join(map(str, numbers))}}}"

    @contextmanager
    def atomic(self) -> Iterator[None]:
        self._execute("BEGIN")
        try:
            with self._as_one():
                yield
            if self._connection.info.transaction_status != psycopg.pq.TransactionStatus.IDLE:
                self._execute("COMMIT")
        except BaseException:
            with suppress(psycopg.Error):
                self._connection.rollback()
            raise

    def persist(self, work: Callable[[], Result]) -> Result:
        """Do the work, and again from its start if a deadlock or an outage cuts it short."""
        deadline = None
        while self._failure is None:
            try:
                if self._connection.closed:
                    with self._explaining():
                        self._connect()
                    logger.info("Reached %s again.", self._address.name)
                with self._as_one():
                    return work()
            except _Interrupted as error:
                if deadline is None:
                    deadline = time.monotonic() + OUTAGE_SECONDS
                    if self._write and self._connection.closed:
                        logger.warning("%s; trying again for %g s.", error, OUTAGE_SECONDS)
                if not self._write or time.monotonic() > deadline:
                    self._failure = StoreError(str(error))
                else:
                    time.sleep(_RETRY_SECONDS)
        raise self._failure

    def commit_with(self, sql: str, values: Sequence[Any]) -> list[Row]:
        """End the transaction with this statement, whose locks then never wait on this process."""
        return self.run_script(f"{sql.replace('?', '%s')}; COMMIT", values)

    def commit(self) -> None:
        """Every change is committed as it is made."""

    def close(self) -> None:
        self._failure = self._failure or StoreError(f"the job {self._address.name} is closed")
        self._connection.close()

    def _connect(self) -> None:
        parameters = _DEFAULT_PARAMETERS | self._address.parameters
        conninfo = make_conninfo(**parameters | {"client_encoding": "utf8"})
        self._connection = psycopg.connect(conninfo, autocommit=True, prepare_threshold=0)
        adapters = self._connection.adapters
        adapters.register_dumper(str, _TextDumper)
        adapters.register_dumper(int, Int8Dumper)  # one type, so one plan for each statement
        adapters.register_loader("numeric", FloatLoader)
        self._cursor = psycopg.RawCursor(self._connection)
        self._cursor.execute(
            "SELECT set_config(name, wanted, false) FROM unnest($1::text[], $2::text[]) "
            "AS given (name, wanted) JOIN pg_settings USING (name) "
            "WHERE enumvals IS NULL OR wanted = ANY(enumvals)",  # not every build has lz4
            [list(self._settings), list(self._settings.values())],
        )
        if not self._write:
            self._cursor.execute(BEGIN_READING)

    def _execute(self, sql: str, values: Sequence[Any] = ()) -> list[Row]:
        with self._explaining():
            result = self._cursor.execute(_numbered(sql), values).pgresult
            return self._cursor.fetchall() if result and result.ntuples else []

    @contextmanager
    def _as_one(self) -> Iterator[None]:
        before, self._is_part_of_more = self._is_part_of_more, True
        try:
            yield
        finally:
            self._is_part_of_more = before

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except psycopg.Error as error:
            name = self._address.name
            if error.diag.severity_nonlocalized in ("FATAL", "PANIC"):
                self._connection.close()  # the server's last words may come before it hangs up
            if self._connection.closed:
                raise _Interrupted(f"lost the connection to {name} ({_cause(error)})") from None
            kind = _Interrupted if error.sqlstate in _CONFLICTS else StoreError
            raise kind(f"cannot use the job {name}: {_cause(error)}") from None


@lru_cache(maxsize=256)
def _numbered(sql: str) -> str:
    numbers = count(1)
    return _LITERAL_OR_MARK.sub(lambda m: f"${next(numbers)}" if m[0] == "?" else m[0], sql)


def _cause(error: psycopg.Error) -> str:
    line = error.diag.message_primary or str(error).strip().partition("\n")[0]
    return " ".join(line.rpartition(" failed: ")[2].removeprefix("FATAL:").split())
