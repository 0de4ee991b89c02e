"""A job's tables, and the one kind of change that a crawl makes to them."""

import time
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import msgpack

from focused.store.database import Database
from focused.store.entry import Entry, State
from focused.store.index import Index, Words
from focused.store.links import Links
from focused.store.pages import Pages
from focused.store.record import PAGES, Record
from focused.store.runs import Runs

_SKIPPED = "skipped/"


@dataclass(slots=True)
class Turn:
    """One turn at a host: the entry that was fetched, and the rest that the host is owed."""

    entry: Entry
    host: str
    """The host that was asked. After a redirect the entry names the next one."""
    delay: float = 0.0
    """The seconds that the host wants between any two requests."""
    pause: float = 0.0
    """The seconds from now until it may be asked again."""


@dataclass(slots=True)
class Change:
    """All that follows from one fetch. It is stored whole or not at all."""

    turn: Turn | None = None
    added: Sequence[Entry] = ()
    reranked: list[Entry] = field(default_factory=list)
    shortened: list[Entry] = field(default_factory=list)
    """Entries that turned out to lie nearer to a seed."""
    redirect_key: int | None = None
    """The key of the URL that the turn's entry now points to."""
    record: Record | None = None
    is_same_content: bool = False
    """True if a revisit brought no new content, so that the stored text stays."""
    words: Words | None = None
    bands: Sequence[int] = ()
    refused_links: Counter[str] = field(default_factory=Counter)

    def hosts(self) -> set[str]:
        """Return the hosts whose best waiting entry may be another after this change."""
        groups = (self.added, self.reranked, self.shortened)
        hosts = {entry.host for entries in groups for entry in entries}
        return hosts | {self.turn.host, self.turn.entry.host} if self.turn else hosts


class Store:
    is_shared = False
    """True if other processes write here too, and if calls wait on a network."""

    def __init__(self, database: Database, index: Index, name: str) -> None:
        self.database = database
        self.name = name
        """Where the job is, without any password. Empty if it is not kept."""
        self.index = index
        self.links = Links(database)
        self.pages = Pages(database, index)
        self.runs = Runs(database)
        self.counts = self.read_counts()
        """`pages`, `relevant`, `waiting`, `last_relevant` (a page's number) and `runs`."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.database.close()

    def fact(self, name: str) -> Any:
        """Return what the job noted under a name (`arguments`, `topic`, …), or None."""
        rows = self.database.run("SELECT value FROM facts WHERE name = ?", [name])
        return msgpack.unpackb(rows[0][0], strict_map_key=False) if rows else None

    def set_fact(self, name: str, value: Any) -> None:
        self.set_facts({name: value})

    def set_facts(self, facts: Mapping[str, Any]) -> None:
        """Note all of these or none."""
        rows = [
            (name, msgpack.packb(facts[name], unicode_errors="replace")) for name in sorted(facts)
        ]
        if rows:
            self.database.run(
                f"INSERT INTO facts VALUES {', '.join(['(?, ?)'] * len(rows))} "
                "ON CONFLICT (name) DO UPDATE SET value = excluded.value",
                [value for row in rows for value in row],
            )

    def read_counts(self) -> Counter[str]:
        return Counter(dict(self.database.run("SELECT name, value FROM counts")))

    def begin_run(self, revisit_before: str | None = None, *, watch: bool = False) -> int:
        """Take up what an earlier run left unfinished, and return this run's number."""
        with self.database.atomic():
            self._open_run(self.counts, [State.TAKEN, State.PUT_OFF], revisit_before, watch)
            self._count({"runs": 1})
            self.recount_waiting()
        return self.counts["runs"]

    def recount_waiting(self) -> None:
        """Bring the counts up to date after entries' states were changed in bulk."""
        self._count({"waiting": self.links.count_unfinished() - self.counts["waiting"]})

    def end_run(self, reason: str) -> None:
        """Note that this run has ended, and why. A killed run never gets here."""
        self.runs.end(self.counts["runs"], reason)
        self.database.commit()

    def _open_run(
        self, counts: Counter[str], reopened: list[State], revisit_before: str | None, watch: bool
    ) -> None:
        self.runs.begin(counts["runs"] + 1, watch)
        backlog = [] if watch else [State.BACKLOG]
        self.links.reopen(reopened + backlog, seeds_too=not counts["pages"])
        if revisit_before:
            self.links.queue_revisits(revisit_before)

    def apply(self, change: Change) -> bool:
        """Store a change, and return whether it came in time. Without other workers it does."""
        with self.database.atomic():
            amounts = self._write_links(change)
            number = self.counts["pages"] + amounts["pages"]
            if amounts["relevant"]:
                amounts["last_relevant"] = number - self.counts["last_relevant"]
            self._count(amounts)
            if record := change.record:
                record.number = record.number or number
            self._write_page(change)
            if turn := change.turn:
                self.database.run(
                    "INSERT INTO hosts (name, pages, delay, ready_at) VALUES (?, ?, ?, ?) "
                    "ON CONFLICT (name) DO UPDATE SET pages = hosts.pages + excluded.pages, "
                    "delay = excluded.delay, ready_at = excluded.ready_at",
                    [turn.host, amounts["pages"], turn.delay, time.time() + turn.pause],
                )
        return True

    def _write_links(self, change: Change) -> Counter[str]:
        """Store a change's entries, and return what the change adds to the counts."""
        amounts = Counter({_SKIPPED + why: count for why, count in change.refused_links.items()})
        amounts["waiting"] = self.links.add(change.added, self.counts["runs"])
        amounts["waiting"] += self.links.shorten(change.shortened)
        self.links.rerank(change.reranked)
        if change.turn is None:
            return amounts
        entry, record = change.turn.entry, change.record
        if change.redirect_key is not None:
            is_free, was_waiting = self.links.claim(
                change.redirect_key, entry.url, entry.host, entry
            )
            amounts["waiting"] -= was_waiting
            if not is_free and entry.state is State.WAITING:
                entry.state = State.FETCHED if entry.revisit else State.SKIPPED
                entry.reason, entry.revisit = "redirect to a known page", False
        self.links.settle(entry)
        amounts["waiting"] -= entry.state is not State.WAITING
        if record and not record.checks:
            amounts["pages"] = 1
            amounts["relevant"] = int(record.relevant and not record.hidden)
        return amounts

    def _write_page(self, change: Change) -> None:
        if change.record and change.is_same_content:
            self.pages.touch(change.record)
        elif change.record:
            self.pages.put(change.record, change.words, change.bands)

    def _count(self, amounts: Mapping[str, int]) -> None:
        changed = {name: amount for name, amount in amounts.items() if amount}
        self.database.run_many(
            "INSERT INTO counts VALUES (?, ?) "
            "ON CONFLICT (name) DO UPDATE SET value = counts.value + excluded.value",
            sorted(changed.items()),
        )
        self.counts.update(changed)

    def hosts(self) -> list[tuple[str, int, float, float]]:
        """Return each host that was asked: name, pages, delay, and when it may be asked next."""
        return self.database.run("SELECT name, pages, delay, ready_at FROM hosts")

    def robots_txt(self, origin: str) -> tuple[bytes, float] | None:
        """Return an origin's rules, and when they were fetched."""
        rows = self.database.run("SELECT body, fetched_at FROM robots WHERE origin = ?", [origin])
        return rows[0] if rows else None

    def set_robots_txt(self, origin: str, body: bytes, fetched_at: float) -> None:
        self.database.run(
            "INSERT INTO robots VALUES (?, ?, ?) ON CONFLICT (origin) "
            "DO UPDATE SET body = excluded.body, fetched_at = excluded.fetched_at",
            [origin, body, fetched_at],
        )

    def skipped(self) -> list[tuple[str, int, str]]:
        """Return why things were left out, commonest first: reason, how many, and an example."""
        hidden = self.database.run(
            f"SELECT hidden, count(*), min(url) FROM {PAGES} WHERE hidden != '' GROUP BY hidden"
        )
        refused = [
            (name.removeprefix(_SKIPPED), count, "")
            for name, count in self.read_counts().items()
            if name.startswith(_SKIPPED)
        ]
        merged: dict[str, tuple[str, int, str]] = {}
        for reason, count, example in (*refused, *hidden, *self.links.reasons()):
            merged[reason] = (reason, count + merged.get(reason, ("", 0, ""))[1], example)
        return sorted(merged.values(), key=lambda row: (-row[1], row[0]))
