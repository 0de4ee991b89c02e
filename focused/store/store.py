"""A job's tables, and how a change is written to them."""

import json
import time
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any, Self

import msgpack

from focused.net.urls import is_within
from focused.store.change import Change
from focused.store.database import Database, StoreError
from focused.store.entry import Entry, LinkKind, State
from focused.store.index import Index
from focused.store.links import KNOWN_PAGE, Links
from focused.store.marks import Marks
from focused.store.pages import Pages
from focused.store.record import PAGES, timestamp
from focused.store.runs import Runs

_SKIPPED = "skipped/"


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
        self.marks = Marks(database)
        self.blocked: set[str] = set()
        """The blocked hosts that this process has taken note of. No entry of theirs waits."""
        self.counts = self.read_counts()
        """`pages`, `relevant`, `waiting`, `runs`, `last_relevant` (`pages` as it then stood),
        `withdrawn` (pages) and `revisions`, which grows when a stored page's export changes."""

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

    def replace_topic(self, facts: Mapping[str, Any]) -> None:
        """Keep the present topic among the earlier ones, and note the facts of a new one."""
        with self.database.atomic():
            self.database.run(
                "INSERT INTO earlier_topics SELECT (SELECT count(*) + 1 FROM earlier_topics), ?, "
                "arguments.value, topic.value FROM facts arguments, facts topic "
                "WHERE arguments.name = 'arguments' AND topic.name = 'topic'",
                [timestamp()],
            )
            self.set_facts(facts)

    def earlier_topics(self) -> list[tuple[str, dict[str, str]]]:
        """Return when each earlier topic was replaced, and its arguments, oldest first."""
        query = "SELECT replaced_at, arguments FROM earlier_topics ORDER BY version"
        return [(moment, msgpack.unpackb(packed)) for moment, packed in self.database.run(query)]

    def keep_analyses(self, name: str, values: Mapping[int, Any]) -> bool:
        """Keep a JSON value for each of these pages' keys. Return False if that cannot be done.

        A reader may call this too, beside a crawl. It need not see what it has kept.
        """
        rows = [(key, name, json.dumps(values[key])) for key in sorted(values)]
        try:
            self.database.run_aside(
                "INSERT INTO analyses VALUES (?, ?, ?) "
                "ON CONFLICT (key, name) DO UPDATE SET value = excluded.value",
                rows,
            )
        except StoreError:
            return False
        return True

    def is_being_crawled(self) -> bool:
        """Whether a job that is open for writing has workers. Ask before `begin_run`."""
        return False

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
        self._put_off_blocked()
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
        self.blocked = set(self.marks.blocked())
        self._put_off_blocked()

    def _put_off_blocked(self, hosts: Iterable[str] | None = None) -> int:
        """Put off what waits at these hosts, or at any, if they are blocked. Return how many."""
        if not self.blocked:
            return 0
        hosts = self.links.waiting_hosts() if hosts is None else hosts
        return sum(self.links.block(host) for host in hosts if is_within(host, self.blocked))

    def apply(self, change: Change) -> bool:
        """Store a change, and return whether it came in time. Without other workers it does."""
        with self.database.atomic():
            amounts = self._write(change)
            if record := change.new_page:
                pages = self.counts["pages"] + amounts["pages"]
                record.number = pages + self.counts["withdrawn"] + amounts["withdrawn"]
                if record.relevant and not record.hidden:
                    amounts["last_relevant"] = pages - self.counts["last_relevant"]
            self._write_page(change)
            self._count(amounts)
            self._write_hosts(change)
        return True

    def _write(self, change: Change) -> Counter[str]:
        """Store all of a change but its own page, and return what it adds to the counts."""
        links, moved = self.links, change.pages_by_host
        amounts = Counter({_SKIPPED + why: count for why, count in change.refused_links.items()})
        amounts["waiting"] = links.add(change.added, self.counts["runs"])
        amounts["waiting"] += links.shorten(change.shortened)
        links.rerank(change.reranked)
        if change.turn:
            amounts["waiting"] -= self._end_turn(change.turn.entry, change.redirect_key)
        if change.turn and (record := change.new_page):
            amounts.update(pages=1, relevant=int(record.relevant and not record.hidden))
            moved[change.turn.host] += 1
        elif change.record and not change.is_same_content:
            is_counted = change.record.relevant and not change.record.hidden
            amounts["relevant"] += is_counted - self.pages.counts_as_relevant(change.record.key)

        seeds = [entry for entry in change.added if entry.kind is LinkKind.SEED]
        for host in (*links.promote_to_seeds(seeds), *links.reopen_keys(change.reopened)):
            amounts["waiting"] += 1
            moved[host] += 0
        for key, values in sorted(change.revised.items()):
            amounts.update(relevant=self.pages.revise(key, values), revisions=1)
        amounts["revisions"] += change.is_steered
        if change.withdrawn:
            self._withdraw(change, amounts)
        if self.blocked:
            amounts["waiting"] -= self._put_off_blocked(change.hosts())
        return amounts

    def _end_turn(self, entry: Entry, redirect_key: int | None) -> int:
        """Store what became of a taken entry, and return how many fewer entries wait."""
        was_waiting = False
        if redirect_key is not None:
            is_free, was_waiting = self.links.claim(redirect_key, entry.url, entry.host, entry)
            if not is_free and entry.state is State.WAITING:
                entry.state = State.FETCHED if entry.revisit else State.SKIPPED
                entry.reason, entry.revisit = KNOWN_PAGE, False
        self.links.settle(entry)
        return was_waiting + (entry.state is not State.WAITING)

    def _withdraw(self, change: Change, amounts: Counter[str]) -> None:
        reasons, walls = dict(change.withdrawn), set(change.stored_walls)
        for copy, original in self.pages.copies_of(reasons):
            reasons.setdefault(copy, reasons[original])
            if original in walls:
                walls.add(copy)
        if change.record:
            reasons.pop(change.record.key, None)
        for key, reason in sorted(reasons.items()):
            page = self.pages.get(key)
            if page and key not in walls and (page.checks or page.run != self.counts["runs"]):
                continue  # it was good when it was stored
            if (before := self.links.withdraw(key, reason)) is None:
                continue
            host, state = before
            amounts["waiting"] -= state is State.WAITING
            change.pages_by_host[host] -= page is not None
            if page:
                amounts["relevant"] -= self.pages.counts_as_relevant(key)
                amounts.update(pages=-1, withdrawn=1, revisions=int(page.hidden != "duplicate"))
                self.pages.delete(key)

    def _write_page(self, change: Change) -> None:
        if change.record and change.is_same_content:
            self.pages.touch(change.record)
        elif change.record:
            self.pages.put(change.record, change.words, change.bands)

    def _write_hosts(self, change: Change) -> None:
        if turn := change.turn:
            self.database.run(
                "INSERT INTO hosts (name, delay, ready_at) VALUES (?, ?, ?) ON CONFLICT (name) "
                "DO UPDATE SET delay = excluded.delay, ready_at = excluded.ready_at",
                [turn.host, turn.delay, time.time() + turn.pause],
            )
        self.database.run_many(
            "UPDATE hosts SET pages = pages + ? WHERE name = ?",
            [(pages, host) for host, pages in change.pages_by_host.items() if pages],
        )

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
            if name.startswith(_SKIPPED) and count > 0
        ]
        merged: dict[str, tuple[str, int, str]] = {}
        for reason, count, example in (*refused, *hidden, *self.links.reasons()):
            merged[reason] = (reason, count + merged.get(reason, ("", 0, ""))[1], example)
        return sorted(merged.values(), key=lambda row: (-row[1], row[0]))
