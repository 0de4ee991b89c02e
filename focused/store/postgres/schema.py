"""Find a job's tables or make them, once, however many workers start at the same moment."""

import logging
import time
from importlib import resources

from focused.errors import WrongCall
from focused.store.database import FORMAT, StoreError, check_format
from focused.store.postgres.connection import Postgres
from focused.store.postgres.dsn import Address

logger = logging.getLogger(__name__)

_LOCK_CLASS = int.from_bytes(b"FCSD")
_POLL_SECONDS = 0.1
_QUIET_POLLS = 50
_MOST_POLLS = 3000


def prepare(database: Postgres, address: Address, *, write: bool, must_exist: bool) -> None:
    """The worker that founds a job keeps the others waiting until it has noted the topic."""
    if write:
        _wait_for_founder(database, address)
    has_tables = _has_tables(database, address)
    if has_tables and database.run("SELECT 1 FROM counts WHERE name = 'runs'"):
        if write:
            let_others_in(database)
    elif must_exist or not (write or has_tables):
        raise WrongCall(
            f"{address.name} holds no job; a crawl with a topic and -s FOCUSED_STORE=… starts one"
        )
    elif not has_tables:
        _create(database, address)


def let_others_in(database: Postgres) -> None:
    database.run("SELECT pg_advisory_unlock_all()")


def lock_start(database: Postgres) -> None:
    """Keep other workers from starting until this transaction ends."""
    database.run("SELECT pg_advisory_xact_lock(?::int, hashtext(current_schema()))", [_LOCK_CLASS])


def _wait_for_founder(database: Postgres, address: Address) -> None:
    query = "SELECT pg_try_advisory_lock(?::int, hashtext(?))"
    for poll in range(_MOST_POLLS):
        if database.run(query, [_LOCK_CLASS, address.schema])[0][0]:
            return
        if poll == _QUIET_POLLS:
            logger.info("Waiting for another worker to start the job %s.", address.name)
        time.sleep(_POLL_SECONDS)
    raise StoreError(f"another worker began to start the job {address.name} and has not finished")


def _has_tables(database: Postgres, address: Address) -> bool:
    query = "SELECT 1 FROM pg_tables WHERE schemaname = ? AND tablename = 'focused_format'"
    if not database.run(query, [address.schema]):
        return False
    check_format(database.run("SELECT version FROM focused_format")[0][0], address.name)
    return True


def _create(database: Postgres, address: Address) -> None:
    [(encoding,)] = database.run("SELECT current_setting('server_encoding')")
    if encoding not in ("UTF8", "SQL_ASCII"):
        raise WrongCall(f"{address.name} is encoded in {encoding}, and pages need UTF8")
    files = resources.files(__package__)
    with database.atomic():
        # A user who was given a schema may have no right to make one, even "if not exists".
        if not database.run("SELECT 1 FROM pg_namespace WHERE nspname = ?", [address.schema]):
            database.run_script(f'CREATE SCHEMA "{address.schema}"')
        for name in ("tables.sql", "turns.sql"):
            database.run_script(files.joinpath(name).read_text("utf-8"))
        database.run("INSERT INTO focused_format VALUES (?)", [FORMAT])
