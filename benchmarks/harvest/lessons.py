"""Replays that note what the learned strategy saw, beside what was true."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import islice

import numpy as np
from scipy.sparse import csr_matrix

from benchmarks.harvest.replay import topic_of, walk_of
from benchmarks.harvest.walk import Walk
from benchmarks.testweb import MODES, Site, Task
from focused.net.urls import path_of
from focused.strategies.learned import Learned
from focused.strategies.relevance import company_signals, recent_success, text_signals
from focused.strategies.table import Floats, Ints
from focused.strategies.weights import Signals, Weights

_MAX_PAGES = 150
_MOMENTS, _FIRST_PAGES = 20, 8
_BEST_LINKS, _OTHER_LINKS, _PAGES = 50, 40, 12


@dataclass
class Choice:
    """Some of the links that waited at one moment."""

    signals: Signals
    success: float
    worth: Floats
    """1 for an on-topic page, and more for one that leads to on-topic pages not yet heard of."""
    stands_for: Floats
    """How many waiting links each one was drawn from."""


@dataclass
class Lessons:
    choices: list[Choice] = field(default_factory=list)
    pages: dict[str, list[tuple[Signals, Floats]]] = field(
        default_factory=lambda: defaultdict(list)
    )
    """For each model of pages, signals with their labels."""
    random: np.random.Generator = field(default_factory=lambda: np.random.default_rng(0))

    def gather(self, tasks: Iterable[Task], weights: Weights) -> None:
        for task in tasks:
            for mode in MODES:
                strategy = Learned(topic_of(task, mode))
                strategy.weights = weights
                walk, budget = walk_of(task, strategy), min(task.budget, _MAX_PAGES)
                for count, _ in enumerate(islice(walk, budget), 1):
                    if count <= _FIRST_PAGES or count % max(2, budget // _MOMENTS) == 0:
                        self.note(task, strategy, walk)

    def note(self, task: Task, strategy: Learned, walk: Walk) -> None:
        memory = strategy.memory
        numbers, graph = _graph_of(task.site)
        in_site = np.array([numbers[path_of(walk.entries[key].url)] for key in memory.keys])
        on_topic = np.zeros(len(numbers))
        on_topic[[numbers[path] for path in task.on_topic]] = 1

        fetched = len(memory.pages) - memory.given
        pages = np.unique([*self.random.integers(fetched, size=_PAGES), fetched - 1])
        labels = on_topic[in_site[memory.pages.link[pages + memory.given]]]
        for model, signals in text_signals(memory, memory.given).items():
            self.pages[model].append((_some(signals, pages), labels))
        self.pages["page"].append((_some(company_signals(memory, memory.given), pages), labels))

        if len(waiting := np.flatnonzero(memory.links.is_open)) > 1:
            self._note_choice(strategy, waiting, _worth(graph, on_topic, in_site, waiting))

    def _note_choice(self, strategy: Learned, waiting: Ints, worth: Floats) -> None:
        words, graph = strategy.link_signals(waiting)
        ranked = np.argsort(-strategy.log_odds(waiting, words | graph), kind="stable")
        best, rest = ranked[:_BEST_LINKS], ranked[_BEST_LINKS:]
        missed = rest[np.argsort(-worth[rest], kind="stable")[:3]]
        rest = np.setdiff1d(rest, missed)
        drawn = self.random.permutation(rest)[:_OTHER_LINKS]
        chosen = np.concatenate([best, missed, drawn])
        stands_for = np.where(np.isin(chosen, drawn), len(rest) / max(len(drawn), 1), 1)
        success = recent_success(strategy.memory)
        self.choices.append(
            Choice(_some(words | graph, chosen), success, worth[chosen], stands_for)
        )


def _worth(graph: csr_matrix, on_topic: Floats, in_site: Ints, waiting: Ints) -> Floats:
    unheard_of = np.ones(len(on_topic))
    unheard_of[in_site] = 0
    one_step = graph @ (on_topic * unheard_of)
    two_steps = graph @ (unheard_of * one_step / (one_step + 4))
    # A hub is worth little while plenty of good links wait anyway.
    plenty = on_topic[in_site[waiting]].sum()
    as_hub = 1.4 * one_step / (one_step + 4 + plenty) + 0.2 * two_steps / (two_steps + 1 + plenty)
    worth: Floats = (on_topic + as_hub)[in_site[waiting]]
    return worth


def _some(signals: Signals, places: Sequence[int] | Ints) -> Signals:
    return {name: values[places] for name, values in signals.items()}


@cache
def _graph_of(site: Site) -> tuple[dict[str, int], csr_matrix]:
    numbers = {path: number for number, path in enumerate(site.labels)}
    edges = [
        (numbers[path], numbers[to]) for path in numbers for to in site.links(path) & numbers.keys()
    ]
    return numbers, csr_matrix((np.ones(len(edges)), np.transpose(edges)), (len(numbers),) * 2)
