"""Fit a network to samples, by Adam with weight decay.

scikit-learn's networks allow neither a ranking loss nor signals that may count only one way.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from focused.strategies.learned.network import Network
from focused.strategies.table import Floats, Ints

Array = NDArray[np.float32]
Gradient = Callable[[Floats, Ints], Floats]
"""From the log-odds of some samples, and their numbers, to the loss's gradient."""

_RATE, _BATCH_ROWS = 0.01, 2048
_ALWAYS_ACTIVE = 10


def train(
    names: list[str],
    signals: Array,
    gradient: Gradient,
    least_slopes: list[float],
    units: int,
    decay: float,
    steps: int,
    seed: int = 0,
) -> Network:
    """`signals` holds samples, each of the same number of rows, each with a value for each name.

    A signal with a positive least slope raises the log-odds at least so steeply, one with a
    negative one lowers them, and one with 0 may count either way.
    """
    random, flat = np.random.default_rng(seed), signals.reshape(-1, len(names))
    middle, spread = flat.mean(axis=0), np.maximum(flat.std(axis=0), 0.1)
    standard = np.concatenate([(signals - middle) / spread, np.ones_like(signals[..., :1])], axis=2)
    hidden = random.normal(0, 0.5 / np.sqrt(len(names)), (len(names) + 1, units)).astype(np.float32)
    output = random.normal(0, 0.1, units + 1).astype(np.float32)
    unit_signs = np.resize(np.array([1, -1], np.float32), units)
    output[:-1] = np.abs(output[:-1]) * unit_signs
    weight_signs = np.outer(np.sign([*least_slopes, 0]), unit_signs)
    linear = np.array(least_slopes, np.float32)
    offsets = signals @ linear - middle @ linear
    moments = [np.zeros((2, *each.shape), np.float32) for each in (hidden, output)]
    for step in range(1, steps + 1):
        batch = random.integers(len(signals), size=_BATCH_ROWS // signals.shape[1])
        inputs = standard[batch].reshape(-1, len(names) + 1)
        active = np.maximum(inputs @ hidden, 0)
        log_odds = (active @ output[:-1] + output[-1]).reshape(len(batch), -1)
        error = gradient(log_odds + offsets[batch], batch).astype(np.float32).ravel() / len(batch)
        slopes = (
            inputs.T @ ((active > 0) * error[:, None]) * output[:-1],
            np.append(error @ active, error.sum()),
        )
        rate = _RATE * min(step / 30, 1 - step / steps)
        for weights, slope, (mean, square) in zip((hidden, output), slopes, moments, strict=True):
            slope[:-1] += decay * weights[:-1]
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope**2 - square)
            weights -= rate * mean / (np.sqrt(square / (1 - 0.99**step)) + 1e-7)
        hidden[hidden * weight_signs < 0] = 0
        output[:-1][output[:-1] * unit_signs < 0] = 0
    scaled = hidden[:-1] / spread[:, None]
    bounds = np.column_stack([flat.min(axis=0), flat.max(axis=0)])
    hidden = np.vstack([scaled, hidden[-1] - middle @ scaled])
    # The least slopes become one more unit, which a large bias keeps active.
    hidden = np.column_stack([hidden, np.append(linear, _ALWAYS_ACTIVE - middle @ linear)])
    output = np.append(output[:-1], np.array([1, output[-1] - _ALWAYS_ACTIVE], np.float32))
    return Network(names, bounds, hidden, output)


def averaged(networks: list[Network]) -> Network:
    """Return one network that gives the mean of their log-odds."""
    hidden = np.hstack([each.hidden for each in networks])
    units = np.concatenate([each.output[:-1] for each in networks])
    output = np.append(units, np.sum([each.output[-1] for each in networks])) / len(networks)
    return Network(networks[0].names, networks[0].bounds, hidden, output)
