"""On-topic pages against pages fetched, for each strategy."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import mean

from benchmarks.harvest.run import Run
from benchmarks.testweb import MODES

_PERCENTS = range(0, 101, 2)
_COLOURS = ("#d55e00", "#0072b2", "#009e73", "#555555", "#cc79a7", "#e69f00", "#56b4e9", "#000000")


def plot(runs: Mapping[tuple[str, str], Sequence[Run]], file: Path) -> None:
    """Draw the mean curve of the runs of each strategy and mode."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(10, 4.2), dpi=110, layout="constrained")
    modes = [mode for mode in MODES if any(mode == each for _, each in runs)]
    panels = figure.subplots(1, len(modes), sharey=True, squeeze=False)[0]
    for panel, mode in zip(panels, modes, strict=True):
        of_mode = {name: each for (name, its_mode), each in runs.items() if its_mode == mode}
        panel.plot([0, 100], [0, 100], ":", color="#999999", label="no fetch wasted")
        for (name, each), colour in zip(of_mode.items(), _COLOURS, strict=False):
            curve = [100 * mean(run.found_within(at / 100) for run in each) for at in _PERCENTS]
            label, width = f"{name}  {curve[-1] / 100:.2f}", 2.8 if name == "learned" else 1.5
            panel.plot(_PERCENTS, curve, color=colour, linewidth=width, label=label)
        panel.set(xlim=(0, 100), ylim=(0, 100), xlabel="Pages fetched (% of the budget)")
        panel.set_title(f"Topic stated by {mode}")
        panel.spines[["top", "right"]].set_visible(False)
        panel.grid(alpha=0.2)
        panel.legend(frameon=False, loc="upper left")
    panels[0].set_ylabel("On-topic pages (% of the budget)")
    figure.savefig(file)
