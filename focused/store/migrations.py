"""Bring a job's tables up to date, or show an old job to a reader as if that had been done."""

import re
from collections import defaultdict
from collections.abc import Iterator
from importlib import resources

from focused.store.database import FORMAT

_COMMENT = re.compile(r"^ *--.*\n", re.MULTILINE)
_ADDED_COLUMN = re.compile(r"ALTER TABLE (\w+) ADD COLUMN (\w+) (\w+)(?: NOT NULL)? DEFAULT (.+)")
_FILLED_COLUMN = re.compile(r"UPDATE (pages) SET (\w+) = (.+)")


def script(name: str) -> str:
    """Return one of the store's SQL files."""
    return resources.files("focused.store").joinpath(name).read_text("utf-8")


def upgrade(found: int, folder: str = "") -> str:
    """Return the SQL that takes tables from a format to the present one."""
    numbers = range(found + 1, FORMAT + 1)
    return "".join(script(f"{folder}format_{number}.sql") for number in numbers)


def temporary(sql: str) -> str:
    """Make the tables that some SQL creates last only as long as the connection."""
    return sql.replace("CREATE TABLE", "CREATE TEMP TABLE")


def stand_ins(found: int, schema: str) -> Iterator[str]:
    """Yield the statements that let a connection read an old format, and leave the job as it is.

    A temporary table stands in for each new table, and a view for each that has gained columns.
    """
    columns: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for statement in map(str.strip, _COMMENT.sub("", upgrade(found)).split(";")):
        if statement.startswith(("CREATE TABLE", "INSERT")):
            yield f"{temporary(statement)};"
        elif added := _ADDED_COLUMN.fullmatch(statement):
            table, name, sql_type, default = added.groups()
            columns[table][name] = f"CAST({default} AS {sql_type})"
        elif filled := _FILLED_COLUMN.fullmatch(statement):
            table, name, value = filled.groups()
            columns[table][name] = value
    for table, values in columns.items():
        more = ", ".join(f"{value} AS {name}" for name, value in values.items())
        yield f"CREATE TEMP VIEW {table} AS SELECT *, {more} FROM {schema}.{table};"
