"""A job's tables, and how a change is written to them."""

import json
import time
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any, Self

from focused.net.urls import is_within
from focused.store.bodies import Bodies
from focused.store.catalog import SKIPPED, Catalog
from focused.store.cells import Cells
from focused.store.change import Change
from focused.store.change_log import ChangeLog
from focused.store.database import Database, StoreError
from focused.store.entry import Entry, LinkKind, State
from focused.store.facts import read_fact, write_facts
from focused.store.index import Index
from focused.store.links import KNOWN_PAGE, Links
from focused.store.news import News
from focused.store.pages import Pages
from focused.store.record import timestamp
from focused.store.reopening import Reopening
from focused.store.runs import Runs
from focused.store.searches import Searches
from focused.store.site_files import SiteFiles
from focused.store.verdicts import Verdicts


class Store(ABC):
    is_shared = False
    """True if other processes write here too, and if calls wait on a network."""

    def __init__(self, database: Database, index: Index, name: str) -> None:
        self.database = database
        self.name = name
        """Where the job is, without any password. Empty if it is not kept."""
        self.index = index
        self.links = Links(database)
        self.reopening = Reopening(database)
        self.pages = Pages(database)
        self.catalog = Catalog(database)
        self.bodies = Bodies(database)
        self.cells = Cells(database)
        self.runs = Runs(database)
        self.news = News(database)
        self.searches = Searches(database)
        self.site_files = SiteFiles(database)
        self.verdicts = Verdicts(database)
        self.changes = ChangeLog(database)
        self.blocked: set[str] = set()
        """The blocked hosts that this process has taken note of. No entry of theirs waits."""
        self.counts = self.read_counts()
        """`pages`, `relevant`, `waiting`, `runs`, `last_relevant` (`pages` as it then stood)
        and `revisions`, which grows when a stored page's export changes."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.database.close()

    def fact(self, name: str) -> Any:
        """Return what the job noted under a name (`arguments`, `topic`, …), or None."""
        return read_fact(self.database, name)

    def set_fact(self, name: str, value: Any) -> None:
        self.set_facts({name: value})

    def set_facts(self, facts: Mapping[str, Any]) -> None:
        """Note all of these or none."""
        write_facts(self.database, facts)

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

    @abstractmethod
    def is_being_crawled(self) -> bool:
        """Whether another process crawls the job. A crawl asks before `begin_run`."""

    def read_counts(self) -> Counter[str]:
        return Counter(dict(self.database.run("SELECT name, value FROM counts")))

    def refresh_counts(self) -> None:
        """Take in what other writers have counted."""
        self._note_counts(self.read_counts())

    def _note_counts(self, counts: Mapping[str, int]) -> None:
        """Change them in place, since the budget and the progress line read that very object."""
        for name, value in counts.items():
            self.counts[name] = value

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

    def count_left(self) -> int:
        """Return `waiting` as users are told it: with the links that a watch run has set aside."""
        if not any(run.watch for run in self.runs.all()[-1:]):
            return self.counts["waiting"]
        blocked, waiting = self.verdicts.rules().blocked, self.catalog.waiting_by_host()
        return sum(count for host, count in waiting.items() if not is_within(host, blocked))

    def end_run(self, reason: str) -> None:
        """Note that this run has ended, and why. A killed run never gets here."""
        self.runs.end(self.counts["runs"], reason)
        self.database.commit()

    def _open_run(
        self, counts: Counter[str], reopened: list[State], revisit_before: str | None, watch: bool
    ) -> None:
        self.runs.begin(counts["runs"] + 1, watch)
        backlog = [] if watch else [State.BACKLOG]
        self.reopening.reopen(reopened + backlog, seeds_too=not counts["pages"])
        self.reopening.queue_walls(is_watch=watch)
        if revisit_before:
            self.reopening.queue_revisits(revisit_before)
        self.blocked = set(self.verdicts.rules().blocked)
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
            if page := change.new_page:
                page.number = self.counts["pages"] + 1
            amounts, changed = self._write(change)
            if change.has_find:
                pages = self.counts["pages"] + amounts["pages"]
                amounts["last_relevant"] = pages - self.counts["last_relevant"]
            self.changes.add(changed)
            self._count(amounts)
            self._write_hosts(change)
        return True

    def _write(self, change: Change) -> tuple[Counter[str], list[int]]:
        """Store a change. Return what it adds to the counts, and the keys of the changed pages."""
        links, reopening, moved = self.links, self.reopening, change.pages_by_host
        amounts = Counter({SKIPPED + why: count for why, count in change.refused_links.items()})
        amounts["waiting"] = links.add(change.added, self.counts["runs"])
        amounts["waiting"] += links.shorten(change.shortened)
        links.rerank(change.reranked)
        if change.turn:
            amounts["waiting"] -= self._end_turn(change.turn.entry, change.redirect_key)
        if change.turn and change.new_page:
            amounts["pages"] += 1
            moved[change.turn.host] += 1

        seeds = [entry for entry in change.added if entry.kind is LinkKind.SEED]
        for host in (*reopening.promote_to_seeds(seeds), *reopening.reopen_keys(change.reopened)):
            amounts["waiting"] += 1
            moved[host] += 0
        for host in change.released:
            links.raise_sunk(host)
            moved[host] += 0
        links.put_off(change.put_off)
        changed = self._write_page(change, amounts)
        if change.record:
            self.news.note(change.record.key)
        elif (turn := change.turn) and turn.entry.state is State.FETCHED and turn.entry.reason:
            self.news.note_failure(self.counts["runs"], turn.entry.key, turn.entry.reason)
        if change.record and change.record.reply:
            self.bodies.put(change.record.key, change.record.reply)
        changed += self._revise(change, amounts)
        if self.blocked:
            amounts["waiting"] -= self._put_off_blocked(change.hosts())
        return amounts, [*dict.fromkeys(changed)]

    def _write_page(self, change: Change, amounts: Counter[str]) -> list[int]:
        if (record := change.record) is None:
            return []
        if change.is_same_content:
            self.pages.touch(record)
            change.judged.setdefault(record.key, {}).update(record.judgments)
            return [record.key]
        if record.checks:
            amounts["relevant"] -= self.pages.retire(record.key)
        self.verdicts.start_afresh(record)
        self.cells.start_afresh(record)
        amounts["relevant"] += record.relevant
        page_id = self.pages.put(record, change.bands)
        if change.words:
            self.index.add(page_id, change.words)
        return [record.key]

    def _revise(self, change: Change, amounts: Counter[str]) -> list[int]:
        """Store what is new of pages that are stored already, and derive their verdicts anew."""
        pages, verdicts = self.pages, self.verdicts
        revised: list[int] = []
        for key, values in sorted(change.revised.items()):
            revised += pages.revise(key, values)
        unsettled = {*revised}
        for key in sorted(pages.known(change.judged) if change.judged else ()):
            verdicts.write(key, change.judged[key])
            unsettled.add(key)
        if change.rules:
            verdicts.write_rules(change.rules)
        verdicts.write_blocks(change.blocks)
        if change.rules or change.blocks:
            unsettled.update(verdicts.keys_within(None if change.rules else change.blocks))
        for key, gain in verdicts.settle(unsettled):
            amounts["relevant"] += gain
            revised.append(key)
        if change.columns is not None:
            self.cells.write_columns(change.columns)
        for key in sorted(pages.known(change.filled) if change.filled else ()):
            self.cells.write(key, change.filled[key])
            revised.append(key)
        amounts["revisions"] += len({*revised})
        for key, amendment in change.amended.items():
            pages.amend(key, amendment)
        return [*revised, *change.amended]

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
