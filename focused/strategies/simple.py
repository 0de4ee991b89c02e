"""The textbook orders, which never read a link's words."""

from collections.abc import Iterable

from focused.extract import Link
from focused.scorers import ScoredPage
from focused.store.entry import Entry, State
from focused.strategies.strategy import TOP_PRIORITY, Strategy, Visit


class BestFirst(Strategy):
    """A link takes the score of the best page that it stands on."""

    gives_chances = True

    def priority(self, page: ScoredPage, link: Link) -> int:
        return round(page.score * TOP_PRIORITY)


class BreadthFirst(Strategy):
    """Shallow links first, in the order in which they were found."""

    def observe(self, visit: Visit) -> Iterable[Entry]:
        return _rank_new(visit, -(visit.entry.depth + 1))


class DepthFirst(Strategy):
    """Deep links first, in the order in which they were found."""

    def observe(self, visit: Visit) -> Iterable[Entry]:
        return _rank_new(visit, visit.entry.depth + 1)


def _rank_new(visit: Visit, priority: int) -> list[Entry]:
    new = [entry for _, entry in visit.leads if entry.state is State.NEW]
    for entry in new:
        entry.priority = max(-TOP_PRIORITY, min(priority, TOP_PRIORITY))
    return new
