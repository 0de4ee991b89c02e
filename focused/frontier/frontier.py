"""The frontier: the links that wait, in the order that the strategy gives them."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field

from focused.extract import Link
from focused.frontier.budget import Budget
from focused.frontier.cache import EntryCache
from focused.frontier.outlinks import Outlinks
from focused.frontier.queue import Queue
from focused.frontier.scope import Scope
from focused.net.urls import host_of, key_of
from focused.scorers import ScoredPage
from focused.store import Change, Entry, LinkKind, Record, State, Store, Turn
from focused.strategies import Strategy, Visit
from focused.utils.steps import Steps

TOO_DEEP = "deeper than max_depth"
_SNAPSHOT_SECONDS = 30
_LINKS_OF_A_HUGE_PAGE = 10_000


@dataclass(slots=True)
class Findings:
    """What a response adds to the crawl, before any of it is stored."""

    change: Change = field(default_factory=Change)
    links: dict[int, Entry] = field(default_factory=dict)
    """The rated links by key. A new one enters the frontier only if a request is made for it."""
    unreadable: str = ""
    """Why the response cannot be read as a page; empty if it can."""
    blocked: str = ""
    """What came in place of the page, such as a sign-in form. A later run tries again."""
    is_doubted: bool = False
    """True if the response should be assessed again after the other revisits."""

    @property
    def record(self) -> Record | None:
        return self.change.record


class Frontier:
    def __init__(
        self, store: Store, queue: Queue, strategy: Strategy, scope: Scope, budget: Budget
    ) -> None:
        self.strategy, self.scope, self.budget = strategy, scope, budget
        self.entries = EntryCache(store)
        self._store, self._queue = store, queue
        self._outlinks = Outlinks(self.entries, scope, budget)
        self.wants_missing_bodies = False
        self._unsaved_pages = self._huge_visits = 0
        self._saved_at = time.monotonic()
        if learned := store.fact("strategy"):
            strategy.restore(learned)
        scope.wikis.update(store.fact("wiki_hosts") or ())
        self._seeds: int | None = None
        self._measure_coverage()

    def stored_entry(self, key: int) -> Entry | None:
        """Return a key's entry if it is stored. This may be called from the reactor."""
        entry = self.entries.peek(key)
        # Querying a shared store would block the reactor, and its unique key rejects duplicates.
        if entry is None and not self._store.is_shared:
            entry = self.entries.get([key]).get(key)
        return entry if entry and entry.state is not State.NEW else None

    def add(self, entries: Sequence[Entry]) -> None:
        """Queue entries that no page linked to, such as seeds."""
        self.apply(Change(added=entries))
        if any(entry.kind is LinkKind.SEED for entry in entries):
            self._seeds = None
            self._measure_coverage()
        for entry in entries:
            self.entries.forget(entry.key)  # it may have been skipped, and now waits again

    def take(self) -> Turn | None:
        """Begin a turn with the best entry that may be fetched now. `end` must follow."""
        if self.budget.halt() or (taken := self._queue.take()) is None:
            return None
        entry = self.entries.adopt(taken)
        turn = Turn(entry, entry.host)
        if entry.revisit and (stored := self._store.pages.get(entry.key)):
            if self.wants_missing_bodies and not self._store.bodies.has(entry.key):
                return turn
            validators = {"If-None-Match": stored.etag, "If-Modified-Since": stored.last_modified}
            turn.conditions = {name: value for name, value in validators.items() if value}
        return turn

    def wait(self) -> float | None:
        """Return the seconds until `take` may give more, or None if only a turn's end can help."""
        wait = None if self.budget.halt() else self._queue.wait()
        return None if wait is None else min(wait, self.budget.seconds_left())

    def holds(self, entry: Entry) -> bool:
        """Whether a taken entry is still this worker's to fetch."""
        return self._queue.holds(entry)

    def refusal(self, entry: Entry) -> str | None:
        """Return why a waiting entry may no longer be fetched, after a change of the limits."""
        if self.budget.limits.is_too_deep(entry.depth):
            return TOO_DEEP
        if entry.parent and not entry.redirects:
            return self.scope.refusal_of_target(entry.url)
        return None

    def survey(
        self, entry: Entry, page: ScoredPage, findings: Findings, *, is_copy: bool = False
    ) -> Steps[float | None]:
        """Add a page's rated links to its findings. Return the strategy's confidence in it."""
        document, change = page.document, findings.change
        change.refused_links.update(document.bad_links)
        if not entry.depth and document.generator.startswith("MediaWiki"):
            self.note_wikis({entry.host})
        obeys_links = self.scope.obeys_nofollow(entry.host)

        def is_allowed(link: Link) -> bool:
            return "nofollow" not in document.robots and not (link.nofollow and obeys_links)

        leads = yield from self._outlinks.of(entry, document.links, is_allowed, change)
        if is_copy and all(lead.state is not State.NEW for _, lead in leads):
            return None  # it would only teach the strategy the same thing twice
        visit = Visit(page, entry, leads, self.entries)
        is_huge = len(leads) > _LINKS_OF_A_HUGE_PAGE
        self._huge_visits += is_huge
        try:
            yield from self.strategy.prepare(visit)
        finally:
            self._huge_visits -= is_huge
        findings.links |= {lead.key: lead for _, lead in leads}
        changed = self.strategy.observe(visit)
        change.reranked += [each for each in changed or () if each.state is not State.NEW]
        self._unsaved_pages += 1
        self._measure_coverage()
        return self.strategy.confidence(visit)

    def note_wikis(self, hosts: set[str]) -> None:
        """Follow the citations of these hosts, and not their own tools, in later runs too."""
        if not hosts <= self.scope.wikis:
            self.scope.wikis.update(hosts, self._store.fact("wiki_hosts") or ())
            self._store.set_fact("wiki_hosts", sorted(self.scope.wikis))

    def end(self, turn: Turn, state: State, reason: str = "", change: Change | None = None) -> bool:
        """End a turn and store its result. Return False if its lease had expired."""
        entry, change = turn.entry, change or Change()
        entry.state, entry.reason = state, reason
        entry.revisit &= state is State.WAITING
        change.turn = turn
        is_stored = self.apply(change)
        if entry.revisit or not is_stored:
            self.entries.forget(entry.key)
        return is_stored

    def redirect(self, turn: Turn, url: str) -> None:
        """Queue an entry again under its redirect's target, so that host's delay is kept."""
        entry = turn.entry
        entry.linked_url = entry.linked_url or entry.url
        entry.url, entry.host, entry.redirects = url, host_of(url), entry.redirects + 1
        self.end(turn, State.WAITING, change=Change(redirect_key=key_of(url)))
        if key_of(url) != entry.key:
            self.entries.forget(key_of(url))

    def apply(self, change: Change) -> bool:
        """Store a change. Return False if its turn had passed to another worker."""
        self.admit(change.added)
        is_stored = self._queue.apply(change)
        self.entries.trim(change)
        return is_stored

    def admit(self, entries: Sequence[Entry]) -> None:
        """Mark new entries as waiting, or as put off if they are beyond max_depth."""
        for entry in entries:
            if entry.state is not State.NEW:
                continue  # a page that was fetched at the same time stored it first
            entry.state = State.WAITING
            if self.budget.limits.is_too_deep(entry.depth):
                entry.state, entry.reason = State.PUT_OFF, TOO_DEEP

    def keep_learning(self, *, is_last: bool) -> bool:
        """Store what the strategy has learned, if that is due. Return whether it is."""
        is_due = is_last or time.monotonic() - self._saved_at > _SNAPSHOT_SECONDS
        has_grown = self._unsaved_pages * 4 > self._store.counts["pages"]
        is_swollen = self._huge_visits and not is_last  # with links that it will soon forget
        if self._unsaved_pages and (is_due or has_grown) and not is_swollen:
            self._store.set_fact("strategy", self.strategy.snapshot())
            self._store.set_fact("learned_words", self.strategy.learned_words())
            self._unsaved_pages, self._saved_at = 0, time.monotonic()
        return is_due

    def commit(self) -> None:
        """Commit the work so far, so that it survives a crash."""
        self._queue.keep_alive()

    def _measure_coverage(self) -> None:
        if self.strategy.covered_share(self._seeds or 0) is not None:
            self._seeds = self._seeds or self._store.links.count_seeds()
            self.budget.covered_share = self.strategy.covered_share(self._seeds)
