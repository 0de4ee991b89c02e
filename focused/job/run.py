"""One run of a job: it shows each fetched page to the judges, and stores what comes of it."""

from collections.abc import Sequence

from focused.extract.dates import date_in_url
from focused.frontier.frontier import TOO_DEEP, Findings, Frontier
from focused.judges.feedback import Feedback
from focused.judges.patterns import Hold
from focused.judges.recorder import SHOWN, Fetched, Recorder
from focused.judges.relevance import judgments_of
from focused.judges.traps import TRAP, Traps
from focused.judges.walls import WALL, Walls
from focused.store import Change, Entry, LinkKind, State, Store, Turn
from focused.store.entry import SINKING
from focused.store.links import KNOWN_PAGE
from focused.utils.steps import Steps, in_parts
from focused.verdict import UNDECIDED, Facts, Judge, verdict_on
from focused.watch.syndication import Syndication
from focused.watch.watch import Watch

_FEEDBACK_SECONDS, _THOROUGH_SECONDS = 0.15, 5.0
_OUT_OF_DATE_SETBACK = 1000
_LINKS_IN_A_CHANGE = 2000


class Run:
    """A turn from `frontier.take` ends by `finish`, `skip`, `hold`, `put_back` or `redirect`."""

    def __init__(
        self,
        store: Store,
        frontier: Frontier,
        number: int,
        walls: Walls | None = None,
        watch: Watch | None = None,
        traps: Traps | None = None,
    ) -> None:
        self.frontier, self.number, self.walls = frontier, number, walls
        self.topic = frontier.strategy.topic
        self.rules, self.watch = store.verdicts.rules(), watch
        entries = frontier.entries
        self.syndication = Syndication(store, entries, frontier.scope, frontier.budget, watch)
        self._recorder = Recorder(store, number)
        self.traps = traps or Traps(store)
        self._feedback = Feedback(store, self.apply, entries, frontier.strategy)
        self._store = store
        if (overruled := self.traps.overrule()).judged:
            self.apply(overruled)

    def refusal(self, entry: Entry) -> Hold | None:
        """Return why a taken entry is not fetched after all: limits change, and traps show."""
        if reason := self.frontier.refusal(entry):
            return Hold(reason)
        return self.traps.holds(entry) or (self.walls.holds(entry) if self.walls else None)

    def hold(self, turn: Turn, hold: Hold) -> None:
        """End a turn that `refusal` has refused."""
        if hold.sinks:
            turn.entry.offset -= SINKING
            self.put_back(turn)
        else:
            is_for_now = hold.reason in (TOO_DEEP, TRAP, WALL)
            self.skip(turn, hold.reason, retryable=is_for_now, was_asked=False)

    def assess(self, entry: Entry, fetched: Fetched) -> Steps[Findings]:
        """Judge a fetched page, and let the strategy rate its links."""
        page, change, recorder = fetched.page, Change(), self._recorder
        stored = self._store.pages.get(entry.key) if entry.revisit else None
        if self.walls and stored and stored.hidden in SHOWN:
            if (hides := self.walls.hides(entry, page.document, stored, change)) is not False:
                return Findings(blocked=WALL) if hides else Findings(is_doubted=True)
        elif self.walls:
            self.walls.judge(entry, page, change, recorder.pages_with)
        record, findings = recorder.record(entry, fetched, stored, change), Findings(change)
        if record.judgments.get(Judge.WALL, UNDECIDED).passes is False:
            record.settle(self.rules)
            return findings
        is_copy = bool(record.copy_of)
        confidence = yield from self.frontier.survey(entry, page, findings, is_copy=is_copy)
        judgments = judgments_of(page, confidence)
        # What steers the crawl is the page's subject, even if the page itself is not shown.
        is_on_topic = page.relevant
        page.relevant = verdict_on(Facts(judgments, page.document.kind), self.rules).relevant
        self.syndication.add_feeds(entry, page, change)
        if self.watch:
            self.watch.ask_next_page(entry, page.document.links, findings.links, change)
        if not entry.revisit:
            new = [link.url for link in findings.links.values() if link.state is State.NEW]
            self.traps.note(entry, fetched.content, new, change, is_on_topic=is_on_topic)
            recorder.pass_on_judgments(change, record)
            page.relevant &= Judge.TRAP not in record.judgments
        if not change.is_same_content:
            record.judgments |= judgments
            record.settle(self.rules)
        return findings

    def recheck(self, entry: Entry, status: str) -> Findings:
        """Return the findings of a revisit that brought no body."""
        change = self._recorder.recheck(entry, status)
        if self.walls and status == "unchanged":
            self.walls.note_page(entry, change)
        return Findings(change)

    def finish(self, turn: Turn, findings: Findings | None, added: Sequence[Entry]) -> Steps[bool]:
        """Store a page, its links and "done" as one. Return False if that came too late.

        Thousands of links go ahead in parts. After a kill, their page is simply fetched again.
        """
        change = findings.change if findings else Change()
        change.added = [*change.added, *added]
        if self.rules.published_after or self.rules.published_before:
            for link in change.added:
                if self.rules.refusal_of_date(link.published or date_in_url(link.url)):
                    link.offset -= _OUT_OF_DATE_SETBACK
        if self.watch and findings:
            self.frontier.admit(change.added)
            self.watch.settle(turn.entry, change, findings.links.values())
        elif len(change.added) > _LINKS_IN_A_CHANGE:
            *ahead, change.added = in_parts(change.added, _LINKS_IN_A_CHANGE)
            for links in ahead:
                self.frontier.apply(Change(added=links))
                yield
        return self._end(turn, State.FETCHED, change=change)

    def skip(
        self, turn: Turn, reason: str, *, retryable: bool, was_asked: bool, target: str = ""
    ) -> None:
        """End a turn without a page. If it is retryable, the next run tries it again."""
        # Only links can fail without end. Seeds and stored pages are limited in number.
        is_link = turn.entry.kind is not LinkKind.SEED and not turn.entry.revisit
        self.frontier.budget.failures += was_asked and is_link
        change = Change(
            put_off=self.walls.note_failure(turn.entry, reason, target) if self.walls else []
        )
        state = State.PUT_OFF if retryable else State.SKIPPED
        self._end(turn, State.FETCHED if turn.entry.revisit else state, reason, change)

    def put_back(self, turn: Turn) -> None:
        self._end(turn, State.WAITING)

    def redirect(self, turn: Turn, url: str) -> None:
        """Follow a redirect, unless it leads out of scope or to a known page."""
        entry = turn.entry
        if reason := self.frontier.scope.refusal_of_target(url):
            reason = f"redirect: {reason}" + f" ({url[:200]})" * (entry.kind is LinkKind.SEED)
            self.skip(turn, reason, retryable=False, was_asked=True, target=url)
            return
        self.frontier.redirect(turn, url)
        if self.walls and entry.reason == KNOWN_PAGE:
            self.apply(Change(put_off=self.walls.note_failure(entry, KNOWN_PAGE, url)))

    def save(self, *, is_last: bool = False) -> None:
        """Make the work so far outlast the process, and take up new marks."""
        self.traps.save(is_due=self.frontier.keep_learning(is_last=is_last))
        self.take_up_marks(is_thorough=is_last)
        if is_last or self._store.index.catch_up():
            self.frontier.commit()

    def take_up_marks(self, *, is_thorough: bool) -> None:
        """Learn from the user's marks and blocks, for a moment or for some seconds."""
        self._feedback.poll(_THOROUGH_SECONDS if is_thorough else _FEEDBACK_SECONDS)

    def apply(self, change: Change) -> bool:
        """Store a change that belongs to no turn."""
        self.rules = change.rules or self.rules
        return self.frontier.apply(change)

    def _end(
        self, turn: Turn, state: State, reason: str = "", change: Change | None = None
    ) -> bool:
        self._recorder.release(turn.entry)
        change = change or Change()
        for host, why in change.released.items():
            change.reopened += [key for key, at in self._store.links.with_reason(why) if at == host]
        return self.frontier.end(turn, state, reason, change)
