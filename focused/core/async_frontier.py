"""The frontier as Scrapy's components use it. It knows the open turns, and ends each one once."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, field

from scrapy import Request
from scrapy.statscollectors import StatsCollector

from focused.core.executor import StoreExecutor
from focused.core.failures import Refused
from focused.core.meta import TURN
from focused.frontier.frontier import Findings
from focused.frontier.pace import Pace
from focused.job.run import Run
from focused.judges.patterns import Hold
from focused.judges.recorder import Fetched
from focused.scorers import ScoredPage, Topic
from focused.store import Change, Entry, Turn
from focused.watch.syndication import Syndication

logger = logging.getLogger(__name__)


@dataclass(slots=True)
class _OpenTurn:
    turn: Turn
    links: dict[int, Entry] = field(default_factory=dict)
    """What the page's callback has requested. These are stored with the page."""


class AsyncFrontier:
    """Components get this before there is a topic, and `open` gives it its run later."""

    _run: Run

    def __init__(self, executor: StoreExecutor, pace: Pace, stats: StatsCollector) -> None:
        self._stats = stats
        self._executor = executor
        self._pace = pace
        self._open: dict[int, _OpenTurn] = {}
        self._unstored: dict[int, Entry] = {}
        """Entries that no page led to, such as seeds, until the next `flush`."""
        self._listeners: list[Callable[[], None]] = []
        self.is_open = False

    def open(self, run: Run) -> None:
        self._run, self._frontier, self.is_open = run, run.frontier, True

    @property
    def topic(self) -> Topic:
        return self._run.topic

    @property
    def syndication(self) -> Syndication:
        return self._run.syndication

    def limit_reached(self) -> str | None:
        return self._frontier.budget.limit_reached()

    def on_change(self, listener: Callable[[], None]) -> None:
        """Call the listener whenever there may be something new to take."""
        self._listeners.append(listener)

    def turns(self) -> list[Turn]:
        return [each.turn for each in self._open.values()]

    def turn_of(self, request: Request | None) -> Turn | None:
        """Return the turn in which a request left the frontier, unless that has ended."""
        turn: Turn | None = request.meta.get(TURN) if request else None
        current = self._open.get(turn.entry.key) if turn else None
        return turn if current and current.turn is turn else None

    def holds(self, turn: Turn) -> bool:
        """Whether no other worker can have been given this turn's host meanwhile."""
        return self._frontier.holds(turn.entry)

    def entry(self, key: int, found_in: Turn | None) -> Entry | None:
        """Return a key's entry if it is stored, or was already added from the same source."""
        return self._batch(found_in).get(key) or self._frontier.stored_entry(key)

    def add(self, entry: Entry, found_in: Turn | None) -> None:
        self._batch(found_in)[entry.key] = entry

    def flush(self) -> None:
        """Store the entries that wait for no page."""
        if self._unstored:
            entries, self._unstored = [*self._unstored.values()], {}
            self._change(lambda: self._frontier.add(entries))

    def save(self) -> None:
        self.flush()
        self._executor.submit(self._run.save)

    def take(self, then: Callable[[Turn | float | None], None]) -> None:
        """Begin a turn. `then` gets it, or else the seconds to wait, or None if waiting is vain."""

        def take_turn() -> tuple[Turn, Hold | None] | float | None:
            turn = self._frontier.take()
            return (turn, self._run.refusal(turn.entry)) if turn else self._frontier.wait()

        def hand_on(answer: tuple[Turn, Hold | None] | float | None) -> None:
            if not isinstance(answer, tuple):
                then(answer)
                return
            turn, hold = answer
            self._open[turn.entry.key] = _OpenTurn(turn)
            if hold:
                if not hold.sinks:
                    self._stats.inc_value(f"focused/skipped/{hold.reason}")
                self._end(turn)
                self._change(lambda: self._run.hold(turn, hold))
            then(None if hold else turn)

        self._executor.submit(take_turn, hand_on)

    async def assess(self, turn: Turn, fetched: Fetched) -> Findings:
        return await self._executor.call_in_steps(self._run.assess(turn.entry, fetched))

    async def survey(self, turn: Turn, page: ScoredPage, findings: Findings) -> None:
        await self._executor.call_in_steps(self._frontier.survey(turn.entry, page, findings))

    async def recheck(self, turn: Turn, status: str) -> Findings:
        return await self._executor.call(self._run.recheck, turn.entry, status)

    async def finish(self, turn: Turn, findings: Findings | None) -> bool:
        """End a turn with its page and links. Return whether they were stored."""
        links = self._end(turn)
        self.notify()
        is_stored = await self._executor.call_in_steps(self._run.finish(turn, findings, links))
        self.notify()  # the steps may have outlasted the first notice
        return is_stored

    def skip(self, turn: Turn, refusal: Refused) -> None:
        logger.debug("Skipped %s: %s", turn.entry.url, refusal.reason)
        self._stats.inc_value(f"focused/skipped/{refusal.reason}")
        self._end(turn)
        self._change(
            lambda: self._run.skip(
                turn, refusal.reason, retryable=refusal.retryable, was_asked=refusal.was_asked
            )
        )

    def put_back(self, turn: Turn) -> None:
        self._end(turn)
        self._change(lambda: self._run.put_back(turn))

    def redirect(self, turn: Turn, url: str) -> None:
        self._end(turn)
        self._change(lambda: self._run.redirect(turn, url))

    def apply(self, change: Change) -> None:
        """Store a change that belongs to no turn, such as a judgment that has come later."""
        self._change(lambda: self._run.apply(change))

    def close(self) -> None:
        """Let what was in flight wait again, and keep all that is done. This needs no reactor."""
        if self.is_open:
            self.is_open = False
            for turn in self.turns():
                self._end(turn)
                self._run.put_back(turn)
            self._run.save(is_last=True)

    def _batch(self, found_in: Turn | None) -> dict[int, Entry]:
        return self._open[found_in.entry.key].links if found_in else self._unstored

    def _end(self, turn: Turn) -> list[Entry]:
        turn.delay, turn.pause = self._pace.delay(turn.host), self._pace.pause(turn.host)
        return [*self._open.pop(turn.entry.key).links.values()]

    def _change(self, change: Callable[[], object]) -> None:
        self._executor.submit(change)
        self.notify()

    def notify(self) -> None:
        """Tell the listeners that there may be something new to take."""
        for listener in self._listeners:
            listener()
