"""What the frontier asks of whatever hands out turns at hosts."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from focused.frontier.budget import Budget
from focused.store import Change, Entry
from focused.strategies import TOP_PRIORITY

LONGEST_WAIT = 300.0
"""A host that asks for more seconds than this between requests is left for a later run."""


@dataclass(frozen=True)
class HostLimits:
    """How hard a host may be asked, until it says otherwise."""

    delay: float = 1.0
    concurrency: int = 1


HostLimitsOf = Callable[[str], HostLimits]


class Queue(Protocol):
    def take(self) -> Entry | None:
        """Begin a turn: return the best entry of the hosts that may be asked now, within budget."""

    def holds(self, entry: Entry) -> bool:
        """Whether an entry's turn is surely still ours. This asks no store."""

    def apply(self, change: Change) -> bool:
        """Store a change and end its turn. Return False if the turn had passed to someone else."""

    def wait(self) -> float | None:
        """The seconds until `take` may give more, or None if only the end of a turn can help."""

    def keep_alive(self) -> None:
        """Called twice a second."""


class Throttle:
    """Keeps dull hosts from eating a scarce budget just because a better host is between turns."""

    PROMISING = TOP_PRIORITY // 5
    """Only a link at least this good makes others wait."""
    STALLED = 2.0
    """A host that has not answered for so many seconds makes nobody wait."""
    _FAR_WORSE = 0.5
    _ALLOWANCE = 0.1  # poor links still get this share, or a good host among them would stay unseen

    def __init__(self, budget: Budget, *, is_on: bool) -> None:
        self._budget = budget
        self._is_on = is_on
        self._credit = 0.0

    def applies(self) -> bool:
        return self._is_on and self._budget.is_scarce()

    def terms(self) -> tuple[float, int, int, float]:
        """Return the figures with which a database can tell what `permits` would say now."""
        least_share = self._FAR_WORSE if self.applies() and self._credit < 1 else 0.0
        return least_share, self.PROMISING, TOP_PRIORITY, self.STALLED

    def permits(self, rank: int, rival: int) -> bool:
        """Whether to fetch a link now, though a host that is soon ready has one ranked `rival`."""
        if not self.PROMISING <= rival <= TOP_PRIORITY or rank >= rival * self._FAR_WORSE:
            self._credit = min(self._credit + self._ALLOWANCE, 2.0)
            return True
        if self._credit < 1:
            return False
        self._credit -= 1
        return True
