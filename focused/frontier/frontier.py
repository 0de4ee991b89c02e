"""The frontier: it hands out entries, and stores what came of each."""

import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from focused.extract import Link
from focused.frontier.budget import Budget
from focused.frontier.cache import EntryCache
from focused.frontier.queue import Queue
from focused.frontier.recorder import Fetched, Recorder
from focused.frontier.scope import Scope
from focused.frontier.traps import TRAP, Traps, repeats_itself
from focused.frontier.verdict import verdict_on
from focused.net.urls import host_of, key_of
from focused.scorers import ScoredPage
from focused.steps import Steps, in_parts
from focused.store import Change, Entry, State, Store, Turn
from focused.store.entry import REDIRECT_OFFSET
from focused.strategies import Strategy, Visit

TOO_DEEP = "deeper than max_depth"
_REMEMBERED_REFUSALS = 50_000
_SNAPSHOT_SECONDS = 30


@dataclass(slots=True)
class Findings:
    """What a page adds to the crawl, before any of it is stored."""

    change: Change
    new: dict[int, Entry]
    """The links that were not known yet, by key. Each enters only if a request is made for it."""


class Frontier:
    def __init__(
        self, store: Store, queue: Queue, strategy: Strategy, scope: Scope, budget: Budget, run: int
    ) -> None:
        self.queue = queue
        self.budget = budget
        self.entries = EntryCache(store)
        self._store = store
        self.strategy = strategy
        self._scope = scope
        self._recorder = Recorder(store, run)
        self._traps = Traps()
        self._refused: set[int] = set()
        self._unsaved_pages = 0
        self._saved_at = time.monotonic()
        if learned := store.fact("strategy"):
            strategy.restore(learned)

    def take(self) -> Entry | None:
        """Return the best entry that may be fetched now. One of the methods below ends its turn."""
        if self.budget.halt() or (taken := self.queue.take()) is None:
            return None
        return self.entries.adopt(taken)

    def refusal(self, entry: Entry) -> str | None:
        """Return why a taken entry is not fetched after all: limits change, and traps show."""
        if self.budget.limits.is_too_deep(entry.depth):
            return TOO_DEEP
        if self._traps.holds(entry.url, entry.parent):
            return TRAP
        if entry.parent and not entry.redirects:
            return self._scope.refusal_of_target(entry.url)
        return None

    def add(self, entries: Sequence[Entry]) -> None:
        """Let entries wait that no page led to, such as seeds."""
        self._apply(Change(added=self._admit(entries)))

    def assess(self, entry: Entry, fetched: Fetched) -> Steps[Findings]:
        """Judge a fetched page, and let the strategy rate its links."""
        page = fetched.page
        change = self._recorder.record(entry, fetched)
        record = change.record
        assert record is not None
        is_copy = bool(record.copy_of)
        self._traps.note(entry.url, entry.depth, page.document.text, page.relevant and not is_copy)
        findings = Findings(change, {})
        confidence = yield from self.survey(
            entry, page, findings, nofollow=fetched.nofollow, is_copy=is_copy
        )
        page.relevant = verdict_on(page, self.strategy.topic, confidence).relevant
        if not change.is_same_content:
            record.relevant = page.relevant
        return findings

    def survey(
        self,
        entry: Entry,
        page: ScoredPage,
        findings: Findings,
        *,
        nofollow: bool = False,
        is_copy: bool = False,
    ) -> Steps[float | None]:
        """Add the links of a page to its findings, rated by the strategy."""
        change = findings.change
        change.refused_links["malformed link"] += page.document.bad_links
        leads: list[tuple[Link, Entry]] = []
        met = {entry.key}
        for number, links in enumerate(in_parts(page.document.links)):
            if number:
                yield
            leads += self._leads(entry, self._followed(links, met, nofollow, change), change)
        if is_copy and all(lead.state is not State.NEW for _, lead in leads):
            return None  # it would only teach the strategy the same thing twice
        visit = Visit(page, entry, leads, self.entries)
        yield from self.strategy.prepare(visit)
        findings.new |= {lead.key: lead for _, lead in leads if lead.state is State.NEW}
        changed = self.strategy.observe(visit)
        change.reranked += [each for each in changed or () if each.state is not State.NEW]
        self._unsaved_pages += 1
        return self.strategy.confidence(visit)

    def finish(self, turn: Turn, findings: Findings | None, added: Sequence[Entry]) -> bool:
        """Store a page, its links and "done" as one. Return False if that came too late."""
        change = findings.change if findings else Change()
        change.added = self._admit(added)
        return self._end(turn, State.FETCHED, change=change)

    def recheck(self, entry: Entry, status: str) -> Findings:
        """Return the findings of a revisit that brought no body."""
        return Findings(self._recorder.recheck(entry, status), {})

    def skip(self, turn: Turn, reason: str, *, retryable: bool, was_asked: bool) -> None:
        """End an entry without a page. If the cause may pass, the next run tries it again."""
        self.budget.failures += was_asked and not turn.entry.revisit
        state = State.PUT_OFF if retryable else State.SKIPPED
        self._end(turn, State.FETCHED if turn.entry.revisit else state, reason)

    def put_back(self, turn: Turn) -> None:
        self._end(turn, State.WAITING)

    def redirect(self, turn: Turn, url: str) -> None:
        """Let an entry wait for its redirect's target, whose host has its own turn to wait for."""
        entry = turn.entry
        if reason := self._scope.refusal_of_target(url):
            self.skip(turn, f"redirect: {reason}", retryable=False, was_asked=True)
            return
        entry.offset += 0 if entry.redirects else REDIRECT_OFFSET
        entry.url, entry.host, entry.redirects = url, host_of(url), entry.redirects + 1
        self._end(turn, State.WAITING, change=Change(redirect_key=key_of(url)))
        if key_of(url) != entry.key:
            self.entries.forget(key_of(url))

    def save(self, *, is_last: bool = False) -> None:
        """Make the work so far outlast the process. What was learned is saved less often."""
        is_due = time.monotonic() - self._saved_at > _SNAPSHOT_SECONDS
        has_grown = self._unsaved_pages * 4 > self._store.counts["pages"]
        if self._unsaved_pages and (is_last or is_due or has_grown):
            self._store.set_fact("strategy", self.strategy.snapshot())
            self._store.set_fact("learned_words", self.strategy.learned_words())
            self._unsaved_pages, self._saved_at = 0, time.monotonic()
        self.queue.keep_alive()

    def _followed(
        self, links: Sequence[Link], met: set[int], nofollow: bool, change: Change
    ) -> dict[int, Link]:
        """Return by key the links that the page lets us follow, less those `met` on it before."""
        by_key = {}
        for link in links:
            key = key_of(link.url)
            if nofollow or link.nofollow:
                self._refuse(~key, "nofollow", change.refused_links)
            elif key not in met:
                met.add(key)
                by_key[key] = link
        return by_key

    def _leads(
        self, source: Entry, by_key: dict[int, Link], change: Change
    ) -> list[tuple[Link, Entry]]:
        known = self.entries.get([key for key in by_key if key not in self._refused])
        leads = []
        depth, parent = source.depth + 1, source.url
        for key, link in by_key.items():
            if (entry := known.get(key)) is None:
                if reason := self._scope.refusal(link.url) or (repeats_itself(link.url) and TRAP):
                    self._refuse(key, reason, change.refused_links)
                    continue
                if key in self._refused:  # it was another spelling that a pattern refused
                    self._refused.remove(key)
                    entry = self.entries.get([key]).get(key)
            if entry is None:
                entry = Entry(key, link.url, host_of(link.url), depth, parent, link.anchor)
                self.entries.put(entry)
            elif entry.depth > depth and self._shorten(entry, depth):
                entry.parent, entry.anchor = parent, link.anchor
                change.shortened.append(entry)
            leads.append((link, entry))
        return leads

    def _shorten(self, entry: Entry, depth: int) -> bool:
        limits = self.budget.limits
        if entry.state is State.PUT_OFF and limits.is_too_deep(entry.depth):
            if not limits.is_too_deep(depth):
                entry.state = State.WAITING
        elif not entry.is_open:
            return False
        entry.depth = depth
        return True

    def _refuse(self, key: int, reason: str, refused: Counter[str]) -> None:
        if key not in self._refused:
            if len(self._refused) >= _REMEMBERED_REFUSALS:
                self._refused.clear()
            self._refused.add(key)
            refused[reason] += 1

    def _admit(self, entries: Sequence[Entry]) -> Sequence[Entry]:
        for entry in entries:
            if entry.state is not State.NEW:
                continue  # a page that was fetched at the same time stored it first
            entry.state = State.WAITING
            if self.budget.limits.is_too_deep(entry.depth):
                entry.state, entry.reason = State.PUT_OFF, TOO_DEEP
        return entries

    def _end(
        self, turn: Turn, state: State, reason: str = "", change: Change | None = None
    ) -> bool:
        entry, change = turn.entry, change or Change()
        entry.state, entry.reason = state, reason
        entry.revisit &= state is State.WAITING
        change.turn = turn
        self._recorder.release(entry)
        is_stored = self._apply(change)
        if entry.revisit or not is_stored:
            self.entries.forget(entry.key)
        return is_stored

    def _apply(self, change: Change) -> bool:
        is_stored = self.queue.apply(change)
        self.entries.trim(change)
        return is_stored
