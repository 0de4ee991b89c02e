"""Fit the learned strategy's model from nothing, and write it into the package.

The first walks follow a plain guess. Each later round walks with the model that the earlier ones
gave, so that it is fitted on the situations that it gets itself into (DAgger; Ross et al., 2011).
The `host` network builds on these: fit it afterwards, with `python -m benchmarks.openweb --fit`.
"""

import gc
import json
import re
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from statistics import mean
from typing import Any, cast
from zlib import crc32

import numpy as np

import focused.strategies.learned
from benchmarks.harvest.lessons import BEST_LINKS, Lessons
from benchmarks.harvest.training import Array, averaged, train
from benchmarks.testweb import MODES, Task, load_tasks
from focused.strategies.learned.network import Model, Network, Signals, shipped_model
from focused.strategies.table import Floats, Ints, logistic

SUITES = ("everyday", "manuals", "portal", "tuning")
FILE = Path(focused.strategies.learned.__file__).with_name("model.json")

ROUNDS = 6
_MOST_PAGES = 130

# Plain signs of the topic always count in its favour, and so does what the crawl has seen pay, even
# on a site that is unlike all of these. The least slope says which way, and how steeply at least.
_UP, _DOWN = 0.001, -0.001
LEAST_SLOPES = {
    "anchor_clauses": 0.7,
    "meaning": 4.0,
    "meaning_z": 0.2,
    "hub_words": 2.5,
    "nearby_fit": 0.3,
    "list_hits": 0.5,
    "folder_hits": 0.5,
    "folder_misses": -0.5,
    "host_hits": 0.5,
    "promise": 0.5,
    "regression": 0.5,
    "best_parent": 0.7,
    "listing_fit": 1.0,
    **dict.fromkeys(("like_good_pages_z", "like_good_links_z", "fit"), _UP),
    **dict.fromkeys(("key_word", "best_word", "word_record", "heading_fit"), _UP),
    **dict.fromkeys(("shape_hits", "place_hits", "series_hits", "listing_hits"), _UP),
    **dict.fromkeys(("host_relevance", "page_hits", "listing_clauses"), _UP),
    **dict.fromkeys(("host_misses", "shape_misses", "place_misses", "series_misses"), _DOWN),
    **dict.fromkeys(("list_misses", "listing_misses", "worst_word", "shape_dead_ends"), _DOWN),
}
# In the networks for pages, only these may also count against.
_EITHER_WAY = re.compile(
    r"(is|has|knows|pages)_.*|length|link_share|examples_agree|usual|best|own_weight"
)

# What a link is worth: see `_gains`.
_GAIN, _MOST_FINDS, _SECOND_STEP, _PLENTY, _WASTE = 1.5, 8, 0.1, 8, 0.15
_FITS, _UNITS, _DECAY, _STEPS = 2, 56, 0.0002, 5000
_RANKING = 0.6


def guess(bias: float, **weights: float) -> Network:
    def log_odds(signals: Signals, count: int) -> Any:
        return sum(
            (weight * signals[name] for name, weight in weights.items()), np.full(count, bias)
        )

    return cast(Network, log_odds)


FIRST_GUESS = {
    "text": guess(-2.0, centred_meaning=6, score=1, as_like_as_peers=1, title_fit=1),
    "page": guess(-0.5, text=1),
    "link": guess(
        -5.0, fit=3, meaning_z=0.5, list_hits=2, listing_fit=2, series_hits=2, list_misses=-2
    ),
    "host": guess(0.0, link=1),
}


def fit(walks: Sequence[Lessons]) -> Model:
    """Return the networks that best predict the truth from what these walks saw."""
    return {
        "text": _fit_chances(walks, "text", units=12),
        "page": _fit_chances(walks, "page", units=8),
        "link": _fit_links(walks),
    }


def _fit_chances(walks: Sequence[Lessons], network: str, units: int) -> Network:
    names, signals, facts = _joined(walks, network)
    labels = np.concatenate(facts, axis=1).T

    def gradient(log_odds: Floats, batch: Ints) -> Any:
        return logistic(log_odds) - labels[batch]

    samples = np.concatenate(signals, axis=1).T[:, None, :]
    slopes = [0 if _EITHER_WAY.fullmatch(name) else 0.001 for name in names]
    return train(names, samples, gradient, slopes, units, decay=0.002, steps=800)


def _fit_links(walks: Sequence[Lessons]) -> Network:
    """Fit the odds of finds to wasted fetches, and the order of the links at each moment."""
    names, signals, facts = _joined(walks, "link")
    on_topic, *ahead, stands_for = np.array(facts).transpose(1, 0, 2)
    gains = _gains(*ahead)
    finds, wasted = on_topic + gains, 1 - on_topic + _WASTE * gains
    # The links far down the queue are many, but it matters less to know their odds.
    weights, rest = stands_for.copy(), stands_for[:, BEST_LINKS:]
    weights[:, BEST_LINKS:] *= np.minimum(1, BEST_LINKS / 2 / (rest.sum(1, keepdims=True) + 1e-9))
    rate = finds / (finds + wasted)
    ideal = stands_for * rate**2
    stakes = np.minimum(4 * ideal.sum(1, keepdims=True), 1)
    ideal /= ideal.sum(1, keepdims=True) + 1e-9

    def gradient(log_odds: Floats, batch: Ints) -> Any:
        of_odds = logistic(log_odds) * (finds + wasted)[batch] - finds[batch]
        # Let a link be drawn by softmax: reward its expected rate, and ranking the best ones high.
        drawn = stands_for[batch] * np.exp(log_odds - log_odds.max(1, keepdims=True))
        drawn /= drawn.sum(1, keepdims=True)
        expected = (drawn * rate[batch]).sum(1, keepdims=True)
        of_order = drawn * (expected - rate[batch]) / (expected + 0.05) + drawn - ideal[batch]
        return weights[batch] * of_odds / (1.5 * BEST_LINKS) + _RANKING * stakes[batch] * of_order

    samples = np.array(signals).transpose(0, 2, 1)
    slopes = [LEAST_SLOPES.get(name, 0) for name in names]
    # One fit's quirks decide whole crawls, and several fits do not share them.
    return averaged(
        [train(names, samples, gradient, slopes, _UNITS, _DECAY, _STEPS, n) for n in range(_FITS)]
    )


def _gains(one_step: Floats, two_steps: Floats, others: Floats, plenty: Floats) -> Floats:
    """Return how many further finds a fetch is credited with.

    Finds count for less among many `others`, from which the crawl must still tell them, and while
    `plenty` of on-topic links wait anyway.
    """
    finds = one_step * (one_step + 1) / (one_step + 1 + others / 50) + _SECOND_STEP * two_steps
    gains: Floats = _GAIN * finds / (1 + finds / _MOST_FINDS) / (1 + plenty / _PLENTY)
    return gains


def _joined(walks: Sequence[Lessons], network: str) -> tuple[list[str], list[Array], list[Floats]]:
    parts = [each.samples[network] for each in walks if each.samples[network].signals]
    signals = [each for part in parts for each in part.signals]
    return parts[0].names, signals, [each for part in parts for each in part.facts]


def to_json(model: Model) -> str:
    """Return the model as `shipped_model` reads it, with a line for each signal."""

    def rounded(row: Array) -> list[float]:
        return [float(f"{value:.4g}") for value in row]

    stored = {
        name: {
            "signals": {
                signal: {"range": rounded(bounds), "weights": rounded(weights)}
                for signal, bounds, weights in zip(
                    each.names, each.bounds, each.hidden, strict=False
                )
            },
            "bias": rounded(each.hidden[-1]),
            "output": rounded(each.output),
        }
        for name, each in model.items()
    }
    return json.dumps(stored).replace("}, ", "},\n") + "\n"


def walks_of_round(number: int) -> list[tuple[Task, str]]:
    """Return each task with a way to state its topic. Everyday ones are walked in every way."""
    walks = []
    for suite in SUITES:
        for place, task in enumerate(load_tasks(suite), number):
            modes = MODES if suite == "everyday" and number else [MODES[place % len(MODES)]]
            walks += [(task, mode) for mode in modes]
    return walks


def walk(task: Task, mode: str, model: Model, number: int) -> Lessons:
    """Return what a walk of this round teaches. Its examples are not those of the benchmark."""
    seed = crc32(f"{task.name} {mode} {number}".encode())
    lessons = Lessons(seed)
    lessons.walk(task, mode, model, str(number), _MOST_PAGES if number else 40)
    gc.collect(0)
    return lessons


def main() -> None:
    gc.disable()  # it would go over the cached pages again and again
    model: Model = FIRST_GUESS
    rounds: list[list[Lessons]] = []
    for number in range(ROUNDS):
        rounds.append([walk(task, mode, model, number) for task, mode in walks_of_round(number)])
        print(f"round {number + 1}: harvest {mean(each.harvest for each in rounds[-1]):.3f}")
        # The first guess judges pages too poorly to be learned from for long.
        model = {**FIRST_GUESS, **fit(list(chain.from_iterable(rounds[1:] or rounds)))}
    FILE.write_text(to_json({**model, "host": shipped_model()["host"]}), "utf-8")


if __name__ == "__main__":
    main()
