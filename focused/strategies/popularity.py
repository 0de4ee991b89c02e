"""Orders that take the well-linked pages first, whatever their topic (Cho et al., 1998)."""

from collections.abc import Iterable
from math import log2

from focused.store.entry import Entry
from focused.strategies.notes import read_note, write_note
from focused.strategies.strategy import TOP_PRIORITY, Strategy, Visit

_SEED_CASH = 1.0
_PRIORITY_OF_SEED_CASH = 800
_STEPS_PER_DOUBLING = 20


class Indegree(Strategy):
    """The link that most fetched pages point to goes first."""

    def observe(self, visit: Visit) -> Iterable[Entry]:
        waiting = [entry for entry in _targets(visit) if entry.is_open]
        for entry in waiting:
            links = int(read_note(entry, "indegree")) + 1
            write_note(entry, "indegree", links)
            entry.priority = min(links, TOP_PRIORITY)
        return waiting


class PageRank(Strategy):
    """On-line page importance (OPIC; Abiteboul, Preda and Cobena, 2003).

    A seed starts with one unit of cash, a fetched page shares its cash equally among its links,
    and the richest link goes first. No page is fetched twice, so cash sent to a fetched one rests.
    """

    def observe(self, visit: Visit) -> Iterable[Entry]:
        targets = _targets(visit)
        cash = read_note(visit.entry, "pagerank", _SEED_CASH)
        write_note(visit.entry, "pagerank", 0.0)
        waiting = [entry for entry in targets if entry.is_open]
        for entry in waiting:
            start = _SEED_CASH if entry.depth == 0 else 0.0
            total = read_note(entry, "pagerank", start) + cash / len(targets)
            write_note(entry, "pagerank", total)
            entry.priority = _priority_of(total)
        return waiting


def _targets(visit: Visit) -> list[Entry]:
    """Return the other pages that a page links to, each once however it is spelt."""
    entries = {entry.key: entry for _, entry in visit.leads}
    entries.pop(visit.entry.key, None)
    return list(entries.values())


def _priority_of(cash: float) -> int:
    # Cash shrinks by orders of magnitude with depth, so the scale is logarithmic.
    if cash <= 0:
        return 0
    steps = round(_STEPS_PER_DOUBLING * log2(cash))
    return max(0, min(_PRIORITY_OF_SEED_CASH + steps, TOP_PRIORITY))
