"""Print the figures of docs/harvest.md as Markdown tables."""

import argparse
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from statistics import mean

from benchmarks.harvest.ablation import ablation
from benchmarks.harvest.cost import cost
from benchmarks.harvest.crawl import crawl, crawl_from_portal
from benchmarks.harvest.plot import plot
from benchmarks.harvest.replay import replay
from benchmarks.harvest.run import Run, precision_and_recall
from benchmarks.testweb import MODES, SUITES, Task, load_tasks
from focused.strategies import STRATEGIES, strategy_class

Runs = dict[tuple[str, str], list[Run]]
"""By strategy and mode."""


def strategies(options: argparse.Namespace) -> None:
    run = _replay if options.replay else crawl
    runs = _compare(run, load_tasks(options.suite, options.only), options.strategy or STRATEGIES)
    if options.plot:
        plot(runs, options.plot)


def held_out(options: argparse.Namespace) -> None:
    tasks = load_tasks("held-out", options.only)
    _compare(_replay if options.replay else crawl, tasks, options.strategy or ["learned", "shark"])


def portal(options: argparse.Namespace) -> None:
    tasks = load_tasks("testweb", options.only)
    _compare(crawl_from_portal, tasks, options.strategy or ["learned", "shark"])


def signals(options: argparse.Namespace) -> None:
    names = ("testweb", "held-out")
    heads = [f"{suite}, {mode}" for suite in names for mode in MODES]
    suites = [load_tasks(suite, options.only) for suite in names]
    _table(["Without", *heads], ablation(suites))


def costs(options: argparse.Namespace) -> None:
    tasks = load_tasks("testweb", options.only or "linux-networking|jdk-crypto")
    heads = ["Task", "Mean ms", "Longest ms", "Entries written", "Snapshot MB"]
    _table(heads, ((task.name, cost(task)) for task in tasks))


PARTS = {
    "strategies": strategies,
    "held-out": held_out,
    "portal": portal,
    "ablation": signals,
    "cost": costs,
}


def _replay(task: Task, mode: str, strategy: str) -> Run:
    return replay(task, mode, strategy_class(strategy))


def _compare(run: Callable[[Task, str, str], Run], tasks: list[Task], names: Iterable[str]) -> Runs:
    runs: Runs = {}
    for name in names:
        for mode in MODES:
            runs[name, mode] = [run(task, mode, name) for task in tasks]
        by_mode = [runs[name, mode] for mode in MODES]
        rows = [
            (each[0].task.name, [r.harvest for r in each]) for each in zip(*by_mode, strict=True)
        ]
        rows.append(("mean harvest", [mean(r.harvest for r in each) for each in by_mode]))
        precision, recall = zip(*map(precision_and_recall, by_mode), strict=True)
        _table([name, *MODES], [*rows, ("precision", precision), ("recall", recall)])
    return runs


def _table(heads: Sequence[str], rows: Iterable[tuple[str, Sequence[float]]]) -> None:
    print(f"\n| {' | '.join(heads)} |\n{'|---' * len(heads)}|")
    for name, figures in rows:
        print(f"| {name} | {' | '.join(f'{figure:.3f}' for figure in figures)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.harvest", description=__doc__)
    parser.add_argument(
        "parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)}; default: all"
    )
    parser.add_argument("--strategy", action="append", help="a name or an import path; repeatable")
    parser.add_argument("--only", default="", help="a regular expression for the tasks' names")
    parser.add_argument("--suite", choices=SUITES, default="testweb", help="for `strategies`")
    parser.add_argument("--replay", action="store_true", help="walk the pages offline")
    parser.add_argument("--plot", type=Path, help="a PNG file for the curves of `strategies`")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    for part in options.parts or PARTS:
        print(f"\n## {part}")
        PARTS[part](options)


if __name__ == "__main__":
    main()
