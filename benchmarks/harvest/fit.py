"""Fit the learned strategy's weights on the testweb and tuning suites, and print them."""

import argparse
from collections.abc import Callable, Sequence

import numpy as np
from scipy.optimize import minimize

from benchmarks.harvest.lessons import Choice, Lessons
from benchmarks.testweb import load_tasks
from focused.strategies.table import Floats, logistic
from focused.strategies.weights import BIAS, Signals, Weights, shipped_weights

# A signal may only count in the direction that makes sense, which keeps quirks of the sites out.
_AGAINST = {"worst_word", "poor_parents"}
_EITHER_WAY = {BIAS, "length", "link_share", "anchor_rarity", "parents", "list_size"}
_PAGE_PENALTY, _LINK_PENALTY = 0.004, 0.005

Loss = Callable[[Floats], tuple[float, Floats]]
"""From log-odds to the loss and its gradient."""


def fit(lessons: Lessons) -> Weights:
    """Return the weights that best predict the lessons' labels."""
    weights = Weights(shipped_weights())
    for model, samples in lessons.pages.items():
        names, values = _matrix([signals for signals, _ in samples])
        labels = np.concatenate([labels for _, labels in samples])
        weights[model] = _fit_chances(names, values, labels, _PAGE_PENALTY)
    weights["seeking"], weights["gathering"] = _fit_links(lessons.choices)
    return weights


def _fit_links(choices: list[Choice]) -> list[dict[str, float]]:
    """Fit the order of the links first, and then the scale that turns it into chances."""
    choices = [choice for choice in choices if choice.worth.any()]
    names, values = _matrix([choice.signals for choice in choices])
    success = np.concatenate([np.full(len(each.worth), each.success) for each in choices])
    phases = np.column_stack([1 - success, success])
    middle, spread = values.mean(axis=0), values.std(axis=0) + 1e-9
    blended = np.hstack([(values - middle) / spread * phase[:, None] for phase in phases.T])
    order = _minimise(names * 2, blended, _loss_of_choosing(choices), _LINK_PENALTY)

    worth = np.concatenate([choice.worth for choice in choices]).clip(max=1)
    scale = _fit_chances(
        ["order", "success"], np.column_stack([blended @ order, success]), worth, 0
    )
    models = []
    for phase, part in enumerate(np.split(order * scale["order"], 2)):
        bias = scale[BIAS] + phase * scale["success"] - part @ (middle / spread)
        models.append({BIAS: bias, **dict(zip(names, part / spread, strict=True))})
    return models


def _loss_of_choosing(choices: list[Choice]) -> Loss:
    """Let each choice be drawn by softmax: reward its expected worth, and ranking the best high."""
    sizes = [len(choice.worth) for choice in choices]
    starts, of_row = np.cumsum([0, *sizes[:-1]]), np.repeat(np.arange(len(sizes)), sizes)
    stands_for = np.concatenate([choice.stands_for for choice in choices])
    worth = np.concatenate([choice.worth / choice.worth.max() for choice in choices])
    stakes = np.array([min(choice.worth.max(), 1) for choice in choices])
    stakes /= stakes.sum()

    def shares(values: Floats) -> Floats:
        return values / np.add.reduceat(values, starts)[of_row]

    ideal = shares(worth**2 * stands_for)

    def loss(log_odds: Floats) -> tuple[float, Floats]:
        drawn = shares(
            stands_for * np.exp(log_odds - np.maximum.reduceat(log_odds, starts)[of_row])
        )
        expected = np.add.reduceat(drawn * worth, starts)
        surprise = -np.add.reduceat(ideal * np.log(drawn + 1e-30), starts)
        regret = drawn * (expected[of_row] - worth) / (expected[of_row] + 0.02)
        value = stakes @ (surprise / 2 - np.log(expected + 0.02))
        return value, stakes[of_row] * (regret + (drawn - ideal) / 2)

    return loss


def _fit_chances(
    names: list[str], values: Floats, labels: Floats, penalty: float
) -> dict[str, float]:
    def loss(log_odds: Floats) -> tuple[float, Floats]:
        value = np.mean(np.logaddexp(0, log_odds) - labels * log_odds)
        return value, (logistic(log_odds) - labels) / len(labels)

    middle, spread = values.mean(axis=0), values.std(axis=0) + 1e-9
    standard = np.column_stack([np.ones(len(values)), (values - middle) / spread])
    bias, *fitted = _minimise([BIAS, *names], standard, loss, penalty)
    weights = fitted / spread
    return {BIAS: bias - weights @ middle, **dict(zip(names, weights, strict=True))}


def _minimise(names: list[str], values: Floats, loss: Loss, penalty: float) -> Floats:
    def penalised(weights: Floats) -> tuple[float, Floats]:
        value, gradient = loss(values @ weights)
        return value + penalty * weights @ weights, gradient @ values + 2 * penalty * weights

    bounds = [
        (None, None) if name in _EITHER_WAY else (None, 0) if name in _AGAINST else (0, None)
        for name in names
    ]
    start, options = np.zeros(len(names)), {"maxiter": 40}
    return minimize(penalised, start, jac=True, bounds=bounds, options=options).x


def _matrix(samples: Sequence[Signals]) -> tuple[list[str], Floats]:
    names = list(samples[0])
    columns = [np.concatenate([signals[name] for signals in samples]) for name in names]
    return names, np.column_stack(columns)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.harvest.fit", description=__doc__)
    parser.add_argument("--only", default="", help="a regular expression for the tasks' names")
    only = parser.parse_args().only
    lessons = Lessons()
    lessons.gather(load_tasks("testweb", only) + load_tasks("tuning", only), shipped_weights())
    print(fit(lessons).to_text(), end="")


if __name__ == "__main__":
    main()
