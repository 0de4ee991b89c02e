"""Fresh priorities for links in memory, and which of them are worth a write to the store."""

from collections.abc import Iterable, Sequence

import numpy as np

from focused.store.entry import Entry, State
from focused.strategies import evidence
from focused.strategies.memory import Memory
from focused.strategies.signals import pack
from focused.strategies.strategy import TOP_PRIORITY, Entries
from focused.strategies.table import Floats, Ints, logistic
from focused.strategies.weights import Signals

_FRONT, _MOVERS, _MAX_WRITES = 20, 20, 1000
_NOTABLE_CHANGE = 0.15
_PLAIN_ODDS = 2.0


class Ratings:
    def __init__(self, memory: Memory, links: Ints, log_odds: Floats, graph: Signals) -> None:
        """The links' numbers ascend. `graph` is stored with an entry as its evidence."""
        self._memory, self._links, self._graph = memory, links, graph
        # Extreme odds are drawn in, or they would all round to the same priority.
        chances = logistic(_PLAIN_ODDS * np.arcsinh(log_odds / _PLAIN_ODDS))
        self._priorities = np.rint(chances * TOP_PRIORITY).astype(np.int64)

    def notable(self, entries: Iterable[Entry]) -> list[Entry]:
        """Return those of some entries that are new, or whose priority is well out of date."""
        waiting = [entry for entry in entries if entry.is_open]
        priorities = self._priorities[self._places(waiting)].tolist()
        return [
            entry
            for entry, priority in zip(waiting, priorities, strict=True)
            if entry.state is State.NEW
            or abs(priority - entry.priority) > _NOTABLE_CHANGE * (entry.priority + 20)
        ]

    def misplaced(self, entries: Entries, at_hand: Sequence[Entry], fetches: int) -> list[Entry]:
        """Return what must change for the next fetches to be right, and what has moved most."""
        memory = self._memory
        is_open = memory.links.is_open[self._links]
        waiting, new = self._links[is_open], self._priorities[is_open]
        stored = memory.links.priority[waiting]
        change, height = np.abs(new - stored), np.maximum(new, stored)
        is_due = height >= np.sort(new)[-(_FRONT + 2 * fetches) :].min(initial=TOP_PRIORITY)
        is_due[np.argsort(-change, kind="stable")[: _MOVERS * fetches]] = True
        due = np.flatnonzero(is_due & (change > 0))
        links = waiting[due[np.argsort(-height[due], kind="stable")[:_MAX_WRITES]]]

        keys = [memory.keys[link] for link in links.tolist()]
        found = {entry.key: entry for entry in at_hand}
        if missing := [key for key in keys if key not in found]:
            found |= entries.get(missing)
        # Some have failed, proved to be copies, or gone to another worker.
        memory.links.is_open[links] = [key in found and found[key].is_open for key in keys]
        return [found[key] for key in keys if key in found and found[key].is_open]

    def write(self, entries: Iterable[Entry]) -> list[Entry]:
        changed = list(dict.fromkeys(entries))
        places = self._places(changed)
        priorities = self._priorities[places]
        self._memory.links.priority[self._links[places]] = priorities
        rows = zip(changed, priorities.tolist(), pack(self._graph, places), strict=True)
        for entry, priority, signals in rows:
            entry.priority = priority
            evidence.keep_signals(entry, signals)
        return changed

    def _places(self, entries: Sequence[Entry]) -> Ints:
        numbers = self._memory.link_numbers
        return np.searchsorted(self._links, [numbers[entry.key] for entry in entries])
