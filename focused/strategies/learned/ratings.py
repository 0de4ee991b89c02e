"""New priorities for the links in memory, and the choice of which to write to the store."""

from collections.abc import Iterable, Sequence

import numpy as np

from focused.store.entry import Entry, State
from focused.strategies.learned.memory import PARENT_SIGNALS, Memory
from focused.strategies.learned.network import Signals
from focused.strategies.strategy import TOP_PRIORITY, Entries
from focused.strategies.table import Floats, Ints, logistic, to_bytes

_FRONT, _MOVERS, _MAX_WRITES = 20, 20, 1000
_NOTABLE_CHANGE = 0.15
_PLAIN_ODDS = 3.0
_TRANSLATION_DIVISOR = 50


def chances_of(log_odds: Floats) -> Floats:
    """Compress extreme log-odds, or they would all round to the same priority."""
    return logistic(_PLAIN_ODDS * np.arcsinh(log_odds / _PLAIN_ODDS))


class Ratings:
    def __init__(self, memory: Memory, links: Ints, chances: Floats, parents: Signals) -> None:
        """`links` are rows in ascending order. Their parents' signals are stored as evidence."""
        self._memory, self._links, self._parents = memory, links, parents
        self._priorities = np.rint(chances * TOP_PRIORITY).astype(np.int64)
        self._priorities[memory.links.is_translation[links]] //= _TRANSLATION_DIVISOR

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
        """Return the outdated entries near the front of the queue, and those that changed most."""
        memory = self._memory
        is_open = memory.links.is_open[self._links]
        waiting, new = self._links[is_open], self._priorities[is_open]
        stored = memory.links.priority[waiting]
        change, height = np.abs(new - stored), np.maximum(new, stored)
        is_due = height >= np.sort(new)[-(_FRONT + 2 * fetches) :].min(initial=TOP_PRIORITY)
        is_due[np.argsort(-change)[: _MOVERS * fetches]] = True
        due = np.flatnonzero(is_due & (change > 0))
        links = waiting[due[np.argsort(-height[due], kind="stable")[:_MAX_WRITES]]]

        keys = [memory.keys[link] for link in links.tolist()]
        found = {entry.key: entry for entry in at_hand}
        if missing := [key for key in keys if key not in found]:
            found |= entries.get(missing)
        # Some have failed, proved to be copies, or gone to another worker.
        memory.links.is_open[links] = [key in found and found[key].is_open for key in keys]
        return [found[key] for key in keys if key in found and found[key].is_open]

    def write(self, entries: Iterable[Entry], stamp: int) -> list[Entry]:
        """Give the entries their priorities and their evidence. Return each of them once."""
        changed = list(dict.fromkeys(entries))
        places = self._places(changed)
        priorities = self._memory.links.priority[self._links[places]] = self._priorities[places]
        said = to_bytes(np.array([values[places] for values in self._parents.values()]).T)
        for entry, priority, row in zip(changed, priorities.tolist(), said, strict=True):
            entry.priority, entry.evidence = priority, [stamp, row.tobytes()]
        return changed

    def _places(self, entries: Sequence[Entry]) -> Ints:
        numbers = self._memory.link_numbers
        return np.searchsorted(self._links, [numbers[entry.key] for entry in entries])


def write_outcome(entry: Entry, stamp: int, outcome: float) -> None:
    """Keep a fetched page's relevance with its entry, for later runs and for other workers."""
    entry.evidence = [stamp, round(outcome * 100)]


def read_evidence(memory: Memory, entries: Iterable[Entry], stamp: int) -> None:
    """Load the evidence stored with these entries, unless another topic or strategy wrote it."""
    links = memory.links
    for entry in entries:
        match entry.evidence:
            case [writer, bytes(said)] if writer == stamp and len(said) == PARENT_SIGNALS:
                links.carried[memory.link_numbers[entry.key]] = np.frombuffer(said, np.int8)
            case [writer, int(percent)] if writer == stamp:
                row = memory.link_numbers[entry.key]
                links.is_judged[row], links.outcome[row] = True, percent / 100
