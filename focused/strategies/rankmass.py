"""RankMass (Cho and Schonfeld, 2007): fetch the page that surely has the most PageRank."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import numpy as np

from focused.scorers import Topic
from focused.store.entry import Entry, LinkKind, State
from focused.strategies.strategy import TOP_PRIORITY, Entries, Strategy, Visit
from focused.strategies.table import Flags, Floats, Ints, Numbering, Table

DAMPING = 0.85
MAX_EDGES = 2_000_000
"""A page beyond these passes its mass on only once, which leaves the bound true but looser."""

_NAME = "rankmass"
_SWEEPS, _EDGES_A_PAGE, _MOST_WRITES = 8, 5_000, 500
_PRIORITY_OF_ONE, _STEPS_PER_DOUBLING = 850, 25


class _Nodes(Table):
    mass: Floats  # the probability of the paths that end here, and are not followed further yet
    degree: Ints  # -1 if its edges are not kept
    is_fetched: Flags
    priority: Ints


class _Arcs(Table):
    source: Ints
    target: Ints


class RankMass(Strategy):
    """PageRank is personalised to the seeds, and a page without links leads back to them.

    A page's PageRank is the probability of all paths from a seed to it, so the paths through
    fetched pages give a lower bound.
    """

    def __init__(self, topic: Topic) -> None:
        super().__init__(topic)
        self._nodes, self._arcs = _Nodes(), _Arcs()
        self._numbers: Numbering[int] = Numbering()
        self._covered = 0.0
        self._seeds = self._pages_unswept = 0

    def observe(self, visit: Visit) -> Iterable[Entry]:
        leads = {entry.key: entry for _, entry in visit.leads if entry.key != visit.entry.key}
        # With these, another worker or a run after a kill can take the page into its own graph.
        visit.entry.evidence = [_NAME, np.array(list(leads), "<i8").tobytes()]
        self._add_page(visit.entry, list(leads))
        self._pages_unswept += 1
        if self._pages_unswept * _EDGES_A_PAGE >= len(self._arcs):
            self._pages_unswept = 0
            leads = self._sweep(visit.entries) | leads
        changed = []
        for key, entry in leads.items():
            node = self._numbers[key]
            priority = self._nodes.priority[node] = int(_priorities(self._nodes.mass[node]))
            if entry.is_open and priority > entry.priority:
                entry.priority = priority
                changed.append(entry)
            elif entry.state is State.FETCHED:
                self._recall(entry)
        return changed

    def covered_share(self, seeds: int) -> float | None:
        # Mass that has not moved on yet can add at most 1 / (1 - DAMPING) times itself.
        nodes = self._nodes
        unknown = nodes.mass.sum() / (1 - DAMPING) + max(seeds - self._seeds, 0)
        covered = self._covered + nodes.mass[nodes.is_fetched].sum()
        return float(covered / (self._covered + unknown)) if covered else 0.0

    def snapshot(self) -> Any:
        tables = [self._nodes.dump(), self._arcs.dump()]
        return {_NAME: [self._covered, self._seeds, list(self._numbers), *tables]}

    def restore(self, snapshot: Any) -> None:
        with suppress(KeyError, TypeError):
            self._covered, self._seeds, keys, nodes, arcs = snapshot[_NAME]
            self._numbers.update((key, number) for number, key in enumerate(keys))
            self._nodes.load(nodes)
            self._arcs.load(arcs)

    def _add_page(self, entry: Entry, keys: list[int]) -> None:
        """Note a fetched page, and pass its mass on to its links."""
        node, *targets = (self._numbers[key] for key in (entry.key, *keys))
        nodes = self._nodes
        nodes.add(len(self._numbers) - len(nodes))
        if nodes.is_fetched[node]:
            return
        nodes.is_fetched[node] = True
        if entry.depth == 0 and entry.kind in (LinkKind.SEED, LinkKind.LINK):
            nodes.mass[node] += 1 - DAMPING
            self._seeds += 1
        if len(self._arcs) < MAX_EDGES:
            self._arcs.add(len(targets), source=node, target=targets)
            nodes.degree[node] = len(targets)
        elif targets:
            nodes.degree[node] = -1
        mass, nodes.mass[node] = float(nodes.mass[node]), 0
        nodes.mass[targets] += DAMPING * mass / max(len(targets), 1)
        self._covered += mass

    def _recall(self, entry: Entry) -> None:
        match entry.evidence:
            case [str(writer), bytes(keys)] if writer == _NAME:
                if not self._nodes.is_fetched[self._numbers[entry.key]]:
                    self._add_page(entry, np.frombuffer(keys, "<i8").tolist())

    def _sweep(self, entries: Entries) -> dict[int, Entry]:
        """Pass on the mass that has come back to fetched pages. Return the links that it raises."""
        nodes, arcs = self._nodes, self._arcs
        passes_on = nodes.is_fetched & (nodes.degree >= 0)
        for _ in range(_SWEEPS):
            moving = nodes.mass * passes_on
            shares = DAMPING * moving / np.maximum(nodes.degree, 1)
            nodes.mass += np.bincount(arcs.target, shares[arcs.source], len(nodes)) - moving
            self._covered += float(moving.sum())
        raised = np.flatnonzero(~nodes.is_fetched & (_priorities(nodes.mass) > nodes.priority))
        heaviest = raised[np.argsort(-nodes.mass[raised])[:_MOST_WRITES]]
        keys = list(self._numbers)
        return entries.get([keys[node] for node in heaviest.tolist()])


def _priorities(mass: Any) -> Any:
    # Mass shrinks by orders of magnitude with depth, so the scale is logarithmic.
    steps = _STEPS_PER_DOUBLING * np.log2(np.maximum(mass, 1e-30))
    return np.clip(np.rint(_PRIORITY_OF_ONE + steps), 0, TOP_PRIORITY)
