"""The table `facts`: what a job notes under a name, such as its arguments and its topic."""

from collections.abc import Mapping
from typing import Any

import msgpack

from focused.store.database import Database


def read_fact(database: Database, name: str) -> Any:
    """Return a fact, or None."""
    rows = database.run("SELECT value FROM facts WHERE name = ?", [name])
    return msgpack.unpackb(rows[0][0], strict_map_key=False) if rows else None


def write_facts(database: Database, facts: Mapping[str, Any]) -> None:
    """Note all of these or none."""
    rows = [(name, msgpack.packb(facts[name], unicode_errors="replace")) for name in sorted(facts)]
    if rows:
        database.run(
            f"INSERT INTO facts VALUES {', '.join(['(?, ?)'] * len(rows))} "
            "ON CONFLICT (name) DO UPDATE SET value = excluded.value",
            [value for row in rows for value in row],
        )
