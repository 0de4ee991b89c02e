"""How much each signal counts. docs/harvest.md tells where weights.tsv comes from."""

from functools import cache
from importlib.resources import files

import numpy as np

from focused.strategies.table import Floats

Signals = dict[str, Floats]

BIAS = "bias"


class Weights(dict[str, dict[str, float]]):
    """For each linear model, the weight of each signal in the log-odds."""

    def weigh(self, model: str, signals: Signals) -> Floats:
        weights = self[model]
        terms = (weights.get(name, 0.0) * values for name, values in signals.items())
        return np.asarray(sum(terms, np.float64(weights.get(BIAS, 0.0))))

    def to_text(self) -> str:
        rows = (f"{model}\t{name}\t{w:.3f}\n" for model in self for name, w in self[model].items())
        return "model\tsignal\tweight\n" + "".join(rows)


@cache
def shipped_weights() -> Weights:
    weights = Weights()
    for line in files("focused.strategies").joinpath("weights.tsv").read_text().splitlines()[1:]:
        model, signal, weight = line.split("\t")
        weights.setdefault(model, {})[signal] = float(weight)
    return weights
