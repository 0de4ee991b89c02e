"""The fitted models: small neural networks, kept as numbers in model.json."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
from numpy.typing import NDArray

from focused.strategies.table import Floats

Signals = dict[str, Any]
"""By name, an array with a value for each page or link, or one value for all of them."""


@dataclass(frozen=True)
class Network:
    """One hidden layer of rectified linear units, which turns signals into log-odds."""

    names: list[str]
    bounds: NDArray[np.float32]
    """Each signal's range in the training data. Inputs are clipped to it."""
    hidden: NDArray[np.float32]
    """A row for each signal, and a last one for the bias."""
    output: NDArray[np.float32]
    """A weight for each unit, and last the bias."""

    def __call__(self, signals: Signals, count: int) -> Floats:
        inputs = matrix(signals, self.names, count)
        np.maximum(inputs, self.bounds[:, :1], out=inputs)
        np.minimum(inputs, self.bounds[:, 1:], out=inputs)
        units = inputs.T @ self.hidden[:-1]
        units += self.hidden[-1]
        log_odds = np.maximum(units, 0, out=units) @ self.output[:-1] + self.output[-1]
        return np.asarray(log_odds, np.float64)


Model = Mapping[str, Network]
"""The networks `text`, `page`, `link` and `host`."""


def matrix(signals: Signals, names: list[str], count: int) -> NDArray[np.float32]:
    """Return a row for each of the named signals."""
    rows = np.empty((len(names), count), np.float32)
    for row, name in zip(rows, names, strict=True):
        row[:] = signals[name]
    return rows


@cache
def shipped_model() -> Model:
    """Return the model that `python -m benchmarks.harvest.fit` wrote."""
    stored = json.loads(files(__package__).joinpath("model.json").read_text("utf-8"))
    return {
        name: Network(
            list(each["signals"]),
            np.array([signal["range"] for signal in each["signals"].values()], np.float32),
            np.array([*(s["weights"] for s in each["signals"].values()), each["bias"]], np.float32),
            np.array(each["output"], np.float32),
        )
        for name, each in stored.items()
    }
