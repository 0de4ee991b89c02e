"""Walks that note what the learned strategy saw, beside what was true."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache
from itertools import islice

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from benchmarks.harvest.pages import topic_of
from benchmarks.harvest.replay import walk_of
from benchmarks.harvest.walk import Walk
from benchmarks.testweb import Site, Task
from benchmarks.testweb.tasks import PORTAL
from focused.strategies import TOP_PRIORITY
from focused.strategies.learned import Learned
from focused.strategies.learned.memory import Memory
from focused.strategies.learned.network import Model, Signals, matrix
from focused.strategies.learned.page_signals import from_neighbours, from_text
from focused.strategies.table import Floats, Groups, Ints

CHOICE, BEST_LINKS = 64, 32
"""How many of the waiting links are noted at one moment, and how many of them from the front."""

_MOMENTS, _FIRST_PAGES = 14, 6
_MISSED_LINKS, _PAGES = 6, 12
_WITHOUT_PARENTS = 0.04
"""At this share of moments the links are shown as a sitemap would give them."""


@dataclass
class Samples:
    """What one network was shown, and the truth about it: a row for each signal and each fact."""

    names: list[str] = field(default_factory=list)
    signals: list[NDArray[np.float32]] = field(default_factory=list)
    facts: list[Floats] = field(default_factory=list)

    def add(self, signals: Signals, count: int, places: Ints, *facts: Floats) -> None:
        self.names = list(signals)
        self.signals.append(matrix(signals, self.names, count)[:, places])
        self.facts.append(np.array(facts))


class Lessons:
    """The samples of one walk, by network."""

    def __init__(self, seed: int = 0) -> None:
        self.samples: dict[str, Samples] = defaultdict(Samples)
        self._random = np.random.default_rng(seed)
        self.harvest = 0.0

    def walk(self, task: Task, mode: str, model: Model, draw: str, most_pages: int) -> None:
        strategy = Learned(topic_of(task, mode, draw), model)
        walk, budget = walk_of(task, strategy), min(task.budget, most_pages)
        fetched = []
        for count, page in enumerate(islice(walk, budget), 1):
            fetched.append(page.document.url)
            is_early = count <= _FIRST_PAGES and self._random.random() < 0.6
            if is_early or self._random.random() < _MOMENTS / max(budget, 3 * _MOMENTS, count):
                self._note(task, strategy, walk)
        self.harvest = len(task.on_topic.intersection(fetched)) / budget

    def _note(self, task: Task, strategy: Learned, walk: Walk) -> None:
        memory = strategy.memory
        numbers, graph = graph_of(tuple(task.starts))
        in_graph = np.array([numbers[walk.entries[key].url] for key in memory.keys])
        on_topic = np.zeros(len(numbers))
        on_topic[[numbers[url] for url in task.on_topic]] = 1

        count = len(memory.pages) - memory.given
        pages = np.unique([*self._random.integers(count, size=_PAGES), count - 1])
        labels = _labels(memory, on_topic[in_graph])[pages + memory.given]
        for name, read in (("text", from_text), ("page", from_neighbours)):
            signals = strategy.setting() | read(memory, memory.given)
            if task.names_sites:  # or pages on the topic would count against it on other sites
                self.samples[name].add(signals, count, pages, labels)

        if len(waiting := np.flatnonzero(memory.links.is_open)) > 1:
            unheard_of = np.ones(len(numbers))
            unheard_of[in_graph] = 0
            self._note_choice(strategy, waiting, in_graph[waiting], graph, on_topic, unheard_of)

    def _note_choice(
        self,
        strategy: Learned,
        waiting: Ints,
        in_graph: Ints,
        graph: csr_matrix,
        on_topic: Floats,
        unheard_of: Floats,
    ) -> None:
        own, parents = strategy.link_signals(waiting, strategy.memory.given)
        if self._random.random() < _WITHOUT_PARENTS:
            unknown = ("heading_fit", "has_teaser", "teaser_meaning")
            parents = dict.fromkeys(parents, 0)
            own |= {name: 0 for name in own if name in unknown or name.startswith("place_")}
        ranked = np.argsort(-strategy.model["link"](own | parents, len(waiting)), kind="stable")

        # A find counts for less if it is waiting anyway, or if many on-topic pages lead to it.
        hidden = on_topic * unheard_of
        chances = strategy.memory.links.priority[waiting] / TOP_PRIORITY
        hidden[in_graph] = on_topic[in_graph] * (0.5 - chances).clip(0)
        finds = graph @ (hidden / np.sqrt(1 + on_topic @ graph))
        good, others = graph @ (on_topic * unheard_of), graph @ ((1 - on_topic) * unheard_of)
        later_finds = graph @ (unheard_of * good**2 / (good + 1 + others / 10))
        later_finds /= np.sqrt(1 + (good + others) / 10)
        facts = np.array([on_topic, finds, later_finds, others])[:, in_graph]

        chosen, stands_for = draw_links(self._random, ranked, facts[0] + facts[1] > 0)
        plenty = np.full(CHOICE, facts[0, ranked[:BEST_LINKS]].sum())
        self.samples["link"].add(
            own | parents, len(waiting), chosen, *facts[:, chosen], plenty, stands_for
        )


def draw_links(
    random: np.random.Generator, ranked: Ints, pays: NDArray[np.bool_]
) -> tuple[Ints, Floats]:
    """Return the best links and some of the rest, with how many links each stands for."""
    best, rest = ranked[:BEST_LINKS], random.permutation(ranked[BEST_LINKS:])
    chosen, stands_for = best.tolist(), [1.0] * len(best)
    for group, room in (
        (rest[pays[rest]], BEST_LINKS + _MISSED_LINKS),
        (rest[~pays[rest]], CHOICE),
    ):
        drawn = group[: room - len(chosen)].tolist()
        chosen += drawn
        stands_for += [len(group) / max(len(drawn), 1)] * len(drawn)
    padding = CHOICE - len(chosen)
    return np.array(chosen + chosen[:1] * padding), np.array(stands_for + [0.0] * padding)


def _labels(memory: Memory, on_topic: Floats) -> Floats:
    """Return 1 for an on-topic page, and for a listing the share of its items that are."""
    pages, edges = memory.pages, memory.edges
    is_item = edges.in_content & ~memory.links.is_further_page[edges.link]
    is_item &= ~(memory.links.is_tag | memory.links.is_category | memory.links.is_date)[edges.link]
    shares = Groups(edges.page, len(pages)).mean(on_topic[edges.link], is_item, 0.01)
    labels: Floats = np.maximum(on_topic[pages.link], shares * pages.is_listing)
    return labels


@cache
def graph_of(sites: tuple[Site, ...]) -> tuple[dict[str, int], csr_matrix]:
    urls = [PORTAL, *(site.origin + path for site in sites for path in site.labels)]
    numbers = {url: number for number, url in enumerate(urls)}
    edges = [
        (numbers[site.origin + path], numbers[site.origin + target])
        for site in sites
        for path, targets in site.links.items()
        for target in targets
    ]
    return numbers, csr_matrix((np.ones(len(edges)), np.transpose(edges)), (len(numbers),) * 2)
