"""The interface of the queue that picks the next entry, within each host's politeness limits.

A *turn* is one request to a host: it begins with `take`, and ends when its change is applied.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from focused.frontier.budget import Budget
from focused.store import Change, Entry
from focused.strategies import TOP_PRIORITY

LONGEST_WAIT = 300.0
"""A host that asks for more seconds than this between requests is left for a later run."""


@dataclass(frozen=True)
class HostLimits:
    """A host's delay and concurrency by the settings, before its robots.txt or Retry-After."""

    delay: float = 1.0
    concurrency: int = 1


HostLimitsOf = Callable[[str], HostLimits]


class Queue(Protocol):
    def take(self) -> Entry | None:
        """Begin a turn: return the best entry of the hosts that may be asked now, within budget."""

    def holds(self, entry: Entry) -> bool:
        """Whether this worker still holds the entry's turn. Does not query the store."""

    def apply(self, change: Change) -> bool:
        """Store a change and end its turn. Return False if the turn had passed to someone else."""

    def wait(self) -> float | None:
        """The seconds until `take` may give more, or None if only the end of a turn can help."""

    def keep_alive(self) -> None:
        """Commit the work so far, or renew the leases. Called twice a second."""


class Throttle:
    """Keeps hosts with poor links from spending the budget while a better host is busy.

    A link is poor if another host, its *rival*, will soon be ready and has a better one.
    """

    _PROMISING = TOP_PRIORITY // 100  # only a link at least this good makes others wait
    _BUDGETS, _POOR_SHARES = (120, 240, 300, 1500), (0.95, 0.94, 0.94, 0.8)
    # Poor links still get this share of the fetches, or a good host among them would stay unseen.
    _ALLOWANCE = 0.02
    _ANSWER_WAIT, _FAILED_ANSWER_WAIT = 15.0, 2.0

    def __init__(self, budget: Budget, *, is_on: bool) -> None:
        self._budget = budget
        self._is_on = is_on
        self._credit = 0.0

    def applies(self) -> bool:
        return self._is_on and self._budget.ceiling() < math.inf

    def answer_wait(self, has_failed: bool) -> float:
        """Return for how many seconds others wait for a host's answer, given its last turn."""
        return self._FAILED_ANSWER_WAIT if has_failed else self._ANSWER_WAIT

    def permits(self, priority: int, rival: int) -> bool:
        """Whether a link may be fetched now, given its rival's priority. If so, count the fetch."""
        rival = min(rival, TOP_PRIORITY)  # a seed is as good as a link can be
        if rival < self._PROMISING or priority >= rival * self._poor_share():
            self._credit = min(self._credit + self._ALLOWANCE, 2.0)
            return True
        if self._credit < 1:
            return False
        self._credit -= 1
        return True

    def parameters(self) -> tuple[float, ...]:
        """Return the figures with which a database can tell what `permits` would say now."""
        share = self._poor_share() if self.applies() and self._credit < 1 else 0.0
        return share, self._PROMISING, TOP_PRIORITY, self._ANSWER_WAIT, self._FAILED_ANSWER_WAIT

    def _poor_share(self) -> float:
        """Return the share of its rival's priority that a link needs.

        The larger the budget, the likelier that a link nearly as good is fetched anyway.
        """
        pages = self._budget.ceiling() - self._budget.uncounted
        return float(np.interp(pages, self._BUDGETS, self._POOR_SHARES))
