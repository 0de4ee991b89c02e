"""The frontier: it hands out entries, and stores what came of each."""

import time
from collections.abc import Sequence, Set
from dataclasses import dataclass, field

from focused.extract import Link
from focused.frontier.budget import Budget
from focused.frontier.cache import EntryCache
from focused.frontier.feedback import Feedback
from focused.frontier.outlinks import Outlinks
from focused.frontier.queue import Queue
from focused.frontier.recorder import Fetched, Recorder
from focused.frontier.scope import Scope
from focused.frontier.syndication import Syndication
from focused.frontier.traps import TRAP, Traps
from focused.frontier.verdict import DEFAULT_KINDS, verdict_on
from focused.frontier.walls import SHRUNK, WALL, Walls
from focused.frontier.watch import Watch
from focused.net.urls import host_of, key_of
from focused.scorers import ScoredPage
from focused.steps import Steps
from focused.store import Change, Entry, LinkKind, Record, State, Store, Turn
from focused.strategies import Strategy, Visit

TOO_DEEP = "deeper than max_depth"
OUTLOOK_FETCHES = 100
_SNAPSHOT_SECONDS = 30
_FEEDBACK_SECONDS, _THOROUGH_SECONDS = 0.15, 5.0


@dataclass(slots=True)
class Findings:
    """What a response adds to the crawl, before any of it is stored."""

    change: Change = field(default_factory=Change)
    links: dict[int, Entry] = field(default_factory=dict)
    """The rated links by key. A new one enters the frontier only if a request is made for it."""
    unreadable: str = ""
    """Why the response is no page, if it is none."""
    blocked: str = ""
    """Why the response is not the page that was asked for, which a later run may get."""
    is_doubted: bool = False
    """True if the response should be assessed again after the other revisits."""

    @property
    def record(self) -> Record | None:
        return self.change.record


class Frontier:
    def __init__(
        self,
        store: Store,
        queue: Queue,
        strategy: Strategy,
        scope: Scope,
        budget: Budget,
        run: int,
        kinds: Set[str] = DEFAULT_KINDS,
        walls: Walls | None = None,
        watch: Watch | None = None,
        traps: Traps | None = None,
    ) -> None:
        self.strategy, self.budget, self.run, self.walls = strategy, budget, run, walls
        self.entries = EntryCache(store)
        self._store, self._queue, self._scope, self._kinds = store, queue, scope, kinds
        self._watch = watch
        self.syndication = Syndication(store, self.entries, scope, budget, watch)
        self._outlinks = Outlinks(self.entries, scope, budget)
        self._recorder = Recorder(store, run, kinds)
        self.traps = traps or Traps(store)
        self._feedback = Feedback(store, self.apply, self.entries, strategy, kinds)
        self._withdrawn: dict[int, str] = {}
        """Why entries were taken back while their pages were on the way to the store."""
        self._unsaved_pages = 0
        self._saved_at = time.monotonic()
        if learned := store.fact("strategy"):
            strategy.restore(learned)
        self._seeds: int | None = None
        self._measure_coverage()
        if (overruled := self.traps.overrule()).revised:
            self.apply(overruled)

    def stored_entry(self, key: int) -> Entry | None:
        """Return a key's entry if it is stored. This may be called from the reactor."""
        entry = self.entries.peek(key)
        # A shared store is too far to ask, and its unique key will turn a duplicate away.
        if entry is None and not self._store.is_shared:
            entry = self.entries.get([key]).get(key)
        return entry if entry and entry.state is not State.NEW else None

    def add(self, entries: Sequence[Entry]) -> None:
        """Let entries wait that no page led to, such as seeds."""
        self.apply(Change(added=entries))
        if any(entry.kind is LinkKind.SEED for entry in entries):
            self._seeds = None
            self._measure_coverage()
        for entry in entries:
            self.entries.forget(entry.key)  # it may have been skipped, and now waits again

    def take(self) -> Turn | None:
        """Begin a turn with the best entry that may be fetched now.

        It must be ended by `finish`, `skip`, `put_back` or `redirect`.
        """
        if self.budget.halt() or (taken := self._queue.take()) is None:
            return None
        entry = self.entries.adopt(taken)
        turn = Turn(entry, entry.host)
        if entry.revisit and (stored := self._store.pages.get(entry.key)):
            validators = {"If-None-Match": stored.etag, "If-Modified-Since": stored.last_modified}
            turn.conditions = {name: value for name, value in validators.items() if value}
        return turn

    def wait(self) -> float | None:
        """Return the seconds until `take` may give more, or None if only a turn's end can help."""
        wait = None if self.budget.halt() else self._queue.wait()
        return None if wait is None else min(wait, self.budget.seconds_left())

    def holds(self, entry: Entry) -> bool:
        return self._queue.holds(entry)

    def refusal(self, entry: Entry) -> str | None:
        """Return why a taken entry is not fetched after all: limits change, and traps show."""
        if self.budget.limits.is_too_deep(entry.depth):
            return TOO_DEEP
        if self.traps.holds(entry):
            return TRAP
        if self.walls and self.walls.passes_over(entry):
            return WALL
        if entry.parent and not entry.redirects:
            return self._scope.refusal_of_target(entry.url)
        return None

    def assess(self, entry: Entry, fetched: Fetched) -> Steps[Findings]:
        """Judge a fetched page, and let the strategy rate its links."""
        page = fetched.page
        if no_page := self._check_for_wall(entry, page):
            return no_page
        findings = Findings(self._recorder.record(entry, fetched))
        record = findings.record
        assert record is not None
        is_copy = bool(record.copy_of)
        confidence = yield from self.survey(entry, page, findings, is_copy=is_copy)
        verdict = verdict_on(page, self.strategy.topic, confidence, self._kinds)
        is_on_topic, page.relevant = page.relevant, verdict.relevant
        self.syndication.add_feeds(entry, page, findings.change)
        if self._watch:
            self._watch.ask_next_page(entry, page.document.links, findings.links, findings.change)
        if not findings.change.is_same_content:
            record.relevant, record.confidence = verdict.relevant, verdict.confidence
        links, change = findings.links.values(), findings.change
        if self.traps.note(entry, page.document, links, change, is_on_topic=is_on_topic):
            page.relevant = record.relevant = False
        return findings

    def survey(
        self, entry: Entry, page: ScoredPage, findings: Findings, *, is_copy: bool = False
    ) -> Steps[float | None]:
        """Add a page's rated links to its findings. Return the strategy's confidence in it."""
        document, change = page.document, findings.change
        change.refused_links["malformed link"] += document.bad_links
        obeys_links = self._scope.obeys_nofollow(entry.host)

        def is_allowed(link: Link) -> bool:
            return "nofollow" not in document.robots and not (link.nofollow and obeys_links)

        leads = yield from self._outlinks.of(entry, document.links, is_allowed, change)
        if is_copy and all(lead.state is not State.NEW for _, lead in leads):
            return None  # it would only teach the strategy the same thing twice
        visit = Visit(page, entry, leads, self.entries)
        yield from self.strategy.prepare(visit)
        findings.links |= {lead.key: lead for _, lead in leads}
        changed = self.strategy.observe(visit)
        change.reranked += [each for each in changed or () if each.state is not State.NEW]
        self._unsaved_pages += 1
        self._measure_coverage()
        return self.strategy.confidence(visit)

    def recheck(self, entry: Entry, status: str) -> Findings:
        """Return the findings of a revisit that brought no body."""
        return Findings(self._recorder.recheck(entry, status))

    def finish(self, turn: Turn, findings: Findings | None, added: Sequence[Entry]) -> bool:
        """Store a page, its links and "done" as one. Return False if that came too late."""
        if reason := self._withdrawn.get(turn.entry.key):
            self._end(turn, State.PUT_OFF, reason)
            return False
        change = findings.change if findings else Change()
        change.added = self._admit([*change.added, *added])
        if self._watch and findings:
            self._watch.settle(turn.entry, change, findings.links.values())
        return self._end(turn, State.FETCHED, change=change)

    def skip(self, turn: Turn, reason: str, *, retryable: bool, was_asked: bool) -> None:
        """End a turn without a page. If it is retryable, the next run tries it again."""
        # Only links can fail without end. Seeds and stored pages are limited in number.
        is_link = turn.entry.kind is not LinkKind.SEED and not turn.entry.revisit
        self.budget.failures += was_asked and is_link
        change = Change()
        if self.walls and self.walls.note_failure(turn.entry, reason, change):
            retryable = True
        state = State.PUT_OFF if retryable else State.SKIPPED
        self._end(turn, State.FETCHED if turn.entry.revisit else state, reason, change)

    def put_back(self, turn: Turn) -> None:
        self._end(turn, State.WAITING)

    def redirect(self, turn: Turn, url: str) -> None:
        """Let an entry wait for its redirect's target, whose host has its own turn to wait for."""
        entry = turn.entry
        if self.walls and self.walls.is_wall_target(entry, url, change := Change()):
            self.apply(change)
            self.skip(turn, WALL, retryable=True, was_asked=True)
            return
        if reason := self._scope.refusal_of_target(url):
            target = f" ({url[:200]})" if entry.kind is LinkKind.SEED else ""
            self.skip(turn, f"redirect: {reason}{target}", retryable=False, was_asked=True)
            return
        entry.linked_url = entry.linked_url or entry.url
        entry.url, entry.host, entry.redirects = url, host_of(url), entry.redirects + 1
        self._end(turn, State.WAITING, change=Change(redirect_key=key_of(url)))
        if key_of(url) != entry.key:
            self.entries.forget(key_of(url))

    def expected_relevant(self) -> float | None:
        """Return how many relevant pages the next fetches may bring, if the strategy can tell."""
        return self.strategy.expected_relevant(self.entries, OUTLOOK_FETCHES)

    def save(self, *, is_last: bool = False) -> None:
        """Make the work so far outlast the process. What was learned is saved less often."""
        is_due = time.monotonic() - self._saved_at > _SNAPSHOT_SECONDS
        has_grown = self._unsaved_pages * 4 > self._store.counts["pages"]
        if self._unsaved_pages and (is_last or is_due or has_grown):
            self._store.set_fact("strategy", self.strategy.snapshot())
            self._store.set_fact("learned_words", self.strategy.learned_words())
            self._unsaved_pages, self._saved_at = 0, time.monotonic()
        self.traps.save(is_due=is_last or is_due)
        self._queue.keep_alive()
        self.take_up_marks(is_thorough=is_last)  # after the commit, so as to see the latest
        if is_last:
            self._queue.keep_alive()

    def take_up_marks(self, *, is_thorough: bool) -> None:
        """Learn from the user's marks and blocks, for a moment or for some seconds."""
        self._feedback.poll(_THOROUGH_SECONDS if is_thorough else _FEEDBACK_SECONDS)

    def _check_for_wall(self, entry: Entry, page: ScoredPage) -> Findings | None:
        """Return the findings of a response that must not be stored, or not yet."""
        if self.walls is None:
            return None
        is_wall = self.walls.is_wall(entry, page.document, page.relevant, change := Change())
        if change.withdrawn or change.reopened:
            self.apply(change)
        if is_wall:
            return Findings(blocked=WALL)
        if self.walls.doubts(entry, page.document):
            return Findings(is_doubted=True)
        has_shrunk = not page.relevant and self.walls.has_shrunk(entry, page.document)
        return Findings(blocked=SHRUNK) if has_shrunk else None

    def _measure_coverage(self) -> None:
        if self.strategy.covered_share(self._seeds or 0) is not None:
            self._seeds = self._seeds or self._store.links.count_seeds()
            self.budget.covered_share = self.strategy.covered_share(self._seeds)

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
        self._withdrawn.pop(entry.key, None)
        is_stored = self.apply(change)
        if entry.revisit or not is_stored:
            self.entries.forget(entry.key)
        return is_stored

    def apply(self, change: Change) -> bool:
        """Store a change. Return False if its turn had passed to another worker."""
        change.added = self._admit(change.added)
        self.traps.forget(change)
        for key, reason in change.withdrawn.items():
            entry = self.entries.peek(key)
            if entry and entry.state is State.TAKEN and not entry.revisit:
                self._withdrawn[key] = reason
        is_stored = self._queue.apply(change)
        self.entries.trim(change)
        return is_stored
