"""Fit the `host` network, which corrects the `link` network where a crawl spans hosts.

As in `benchmarks.harvest.fit`, each round walks with the network that the earlier ones gave. The
network is small and has few signals: with all of them it did better on the topics of the fit, and
worse on others.
"""

import gc
from collections.abc import Collection, Sequence
from itertools import islice
from typing import Any
from zlib import crc32

import numpy as np
from scipy.sparse import csr_matrix

from benchmarks.harvest.fit import FILE, LEAST_SLOPES, guess, to_json
from benchmarks.harvest.lessons import BEST_LINKS, Samples, draw_links, graph_of
from benchmarks.harvest.pages import topic_of
from benchmarks.harvest.training import averaged, train
from benchmarks.harvest.walk import Walk
from benchmarks.openweb.walk import WebWalk
from benchmarks.openweb.web import load_web_tasks
from benchmarks.testweb import Task
from focused.net.urls import host_of
from focused.strategies import TOP_PRIORITY
from focused.strategies.learned import Learned
from focused.strategies.learned.host_signals import HostRecords
from focused.strategies.learned.links import hash_text
from focused.strategies.learned.network import Network, shipped_model
from focused.strategies.table import Floats, Ints, logistic

ROUNDS = 4
_MOST_PAGES, _MOMENTS, _EARLY_PAGES = 260, 0.12, 40
_GUESS = {"link": 0.7, "host_yield": 3, "listed_hits": 2, "next_hits": 2, "holds_url": -3}
_ALWAYS_ACTIVE = 30

_OF_THE_LINK = [
    *("link", "is_further_page", "is_date", "is_tag", "is_category", "anchor_clauses", "meaning"),
    *("meaning_z", "like_good_pages_z", "promise", "shape_hits", "shape_listings", "place_hits"),
    *("shape_dead_ends", "place_misses", "series_hits", "series_misses", "series_pages", "parents"),
    *("series_news", "list_hits", "list_misses", "best_parent", "mean_parent", "listing_hits"),
    *("listing_misses", "success_lately", "pages_seen", "tag_of_good"),
]
_IN_FAVOUR = (
    *("host_lately", "host_best_page", "host_snippets", "host_citations", "snippet"),
    *("unspent_citations", "cited_success", "section", "is_entrance", "is_best_heading", "listed"),
    *("listed_hits", "next_hits", "way_to_section"),
)
_SLOPES = {name: 0.001 * np.sign(slope) for name, slope in LEAST_SLOPES.items()}
_SLOPES |= dict.fromkeys(_IN_FAVOUR, 0.001) | {"holds_url": -0.001, "link": 0.3}
# What this crawl has seen of a host or a listing always counts, whatever their names promise.
_SLOPES |= {"host_yield": 2, "listing_misses": -2, "list_misses": -1, "series_misses": -1.5}

# What a fetch is credited with for each find that is one, two and three links further on.
_GAINS, _MOST_FINDS, _WASTE = (1.2, 0.18, 0.04), 30, 0.03
_FEW_FINDS, _WORTH_ON_A_NEW_HOST = 5, 1.2
_FITS, _GUESSES, _UNITS, _DECAY, _STEPS = 3, 2, 12, 0.001, 1500


def walks(number: int, network: Network) -> list[Samples]:
    """Return what the walks of one round teach."""
    model, taught = {**shipped_model(), "host": network}, []
    for place, task in enumerate(load_web_tasks("tuning"), number):
        for searches in (True, False) if place % 2 else (True,):
            mode = "examples" if place % 6 == 4 else "sentence"
            strategy = Learned(topic_of(task, mode, str(number)), model)
            taught.append(
                _learn(task, strategy, WebWalk(task, strategy, searches=searches), number)
            )
    return taught


def _learn(task: Task, strategy: Learned, walk: Walk, number: int) -> Samples:
    random, samples = np.random.default_rng(crc32(f"{task.name} {number}".encode())), Samples()
    truth = _Truth(task)
    for count, _ in enumerate(islice(walk, _MOST_PAGES)):
        waiting = np.flatnonzero(strategy.memory.links.is_open)
        if random.random() < _MOMENTS * (2 if count < _EARLY_PAGES else 1) and len(waiting) > 1:
            own, parents = strategy.link_signals(waiting, strategy.memory.given)
            known = own | parents
            known["link"] = strategy.model["link"](known, len(waiting))
            signals = {name: known[name] for name in _OF_THE_LINK}
            signals |= HostRecords(strategy.memory, waiting).signals(known)
            ranked = np.argsort(-strategy.model["host"](signals, len(waiting)), kind="stable")
            facts = truth.about(walk, [strategy.memory.keys[link] for link in waiting])
            chosen, stands_for = draw_links(random, ranked, facts[0] + facts[1] > 0.5)
            samples.add(signals, len(waiting), chosen, *facts[:, chosen], stands_for)
    gc.collect(0)
    return samples


class _Truth:
    """What lies behind a task's links. Number 0 stands for all pages off its sites."""

    def __init__(self, task: Task) -> None:
        self._numbers, self._graph = graph_of(tuple(task.starts))
        self._parents = self._graph.T.tocsr()
        self._on_topic = np.zeros(len(self._numbers))
        self._on_topic[[self._numbers[url] for url in task.on_topic]] = 1
        self._site = np.array([hash_text(host_of(url)) for url in self._numbers])

    def about(self, walk: Walk, keys: Sequence[int]) -> Floats:
        """Return rows: on topic, finds further on, finds on the host so far, and the site."""
        graph, on_topic, numbers = self._graph, self._on_topic, self._numbers
        unheard_of, hidden, found = np.ones(len(numbers)), on_topic.copy(), []
        for entry in walk.entries.values():
            unheard_of[node := numbers.get(entry.url, 0)] = 0
            # A link that waits far down the queue is all but unknown.
            hidden[node] *= entry.is_open * max(0.5 - entry.priority / TOP_PRIORITY, 0)
            found += [node] * int(on_topic[node] and not entry.is_open)
        good, others = graph @ (on_topic * unheard_of), graph @ ((1 - on_topic) * unheard_of)
        # A find counts for less if many on-topic pages lead to it, or if it is one among many.
        near = graph @ (hidden / np.sqrt(1 + on_topic @ graph))
        near += (good - near).clip(0) / 2
        second = _best_child(self._parents, unheard_of * good**2 / (good + 1 + others / 30))
        third = _best_child(self._parents, unheard_of * second)
        further = np.dot(_GAINS, [near * (near + 1) / (near + 1 + others / 50), second, third])
        nodes = [numbers.get(walk.entries[key].url, 0) for key in keys]
        sites = self._site[nodes]
        finds = (sites[:, None] == self._site[found]).sum(axis=1)
        return np.array([on_topic[nodes], further[nodes], finds, sites])


def _best_child(parents: csr_matrix, values: Floats) -> Floats:
    """Return for each page the greatest value that it links to. Slight ones count as nothing."""
    children = np.flatnonzero(values > 1.5)
    rows, best = parents[children], np.zeros(len(values))
    np.maximum.at(best, rows.indices, np.repeat(values[children], np.diff(rows.indptr)))
    return best


def fit(taught: Sequence[Samples], without: Collection[int] = ()) -> Network:
    """Fit the odds of finds to wasted fetches. Links on the sites `without` teach nothing."""
    names = next(each.names for each in taught if each.names)
    samples = np.array([moment for each in taught for moment in each.signals]).transpose(0, 2, 1)
    facts = np.array([moment for each in taught for moment in each.facts])
    on_topic, further, so_far, sites, weights = facts.transpose(1, 0, 2)
    gains = further / (1 + further / _MOST_FINDS)
    finds = (on_topic + gains) * np.where(so_far < _FEW_FINDS, _WORTH_ON_A_NEW_HOST, 1)
    fetches = finds + 1 - on_topic + _WASTE * gains
    # The links far down the queue are many, but it matters less to know their odds.
    rest = weights[:, BEST_LINKS:]
    rest *= np.minimum(1, BEST_LINKS / 2 / (rest.sum(1, keepdims=True) + 1e-9))
    weights *= ~np.isin(sites, list(without)) / (1.5 * BEST_LINKS)

    def gradient(log_odds: Floats, batch: Ints) -> Any:
        return weights[batch] * (logistic(log_odds) * fetches[batch] - finds[batch])

    slopes = [_SLOPES.get(name, 0) for name in names]
    fits = [
        train(names, samples, gradient, slopes, _UNITS, _DECAY, _STEPS, n) for n in range(_FITS)
    ]
    # The fits alone learn the ways of these sites, and are then no better than the guess on others.
    return averaged([*fits, *[_guess_like(fits[0])] * _GUESSES])


def _guess_like(network: Network) -> Network:
    """Return the guess as a network of the same signals, with one unit that is always active."""
    weights = [*(_GUESS.get(name, 0) for name in network.names), _ALWAYS_ACTIVE]
    hidden, output = np.array([weights], np.float32).T, np.array([1, -_ALWAYS_ACTIVE], np.float32)
    return Network(network.names, network.bounds, hidden, output)


def lessons() -> list[Samples]:
    """Return what all rounds teach."""
    gc.disable()  # it would go over the cached pages again and again
    taught: list[Samples] = []
    for number in range(ROUNDS):
        print(f"round {number + 1}", flush=True)
        taught += walks(number, fit(taught) if taught else guess(0.0, **_GUESS))
    return taught


def write(network: Network) -> None:
    FILE.write_text(to_json({**shipped_model(), "host": network}), "utf-8")
