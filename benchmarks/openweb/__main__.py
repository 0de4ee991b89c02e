"""Print the open web's figures of docs/harvest.md, or fit the `host` network and print them."""

import argparse
from collections import deque
from collections.abc import Sequence
from typing import Any

import numpy as np

from benchmarks.harvest.lessons import Samples
from benchmarks.harvest.pages import topic_of
from benchmarks.openweb.fit import fit, lessons, write
from benchmarks.openweb.walk import Figures, WebWalk
from benchmarks.openweb.web import SUITES, WebTask, load_web_tasks
from focused.net.urls import host_of
from focused.strategies.learned import Learned
from focused.strategies.learned.links import hash_text
from focused.strategies.learned.network import Model, Signals, shipped_model
from focused.strategies.table import Floats, Ints

_FOLDS = 5


class _NamingHosts(Learned):
    def link_signals(self, links: Ints, first_page: int) -> tuple[Signals, Signals]:
        own, parents = super().link_signals(links, first_page)
        return own | {"host": self.memory.links.host[links]}, parents


def left_out(taught: Sequence[Samples], task: WebTask) -> Any:
    """Return a network that rates each site's links by a fit that has seen none of them."""
    hosts = [hash_text(host_of(site.origin + "/")) for site in task.starts]
    folds = [hosts[first::_FOLDS] for first in range(_FOLDS)]
    networks = [fit(taught, without=fold) for fold in folds]

    def log_odds(signals: Signals, count: int) -> Floats:
        is_of_fold = [np.isin(signals["host"], fold) for fold in folds]
        by_fold = [network(signals, count) for network in networks]
        return np.select(is_of_fold, by_fold, by_fold[0])

    return log_odds


def measure(title: str, tasks: Sequence[WebTask], model: Model, *, searches: bool) -> None:
    print(f"\n| {title} | {' | '.join(Figures._fields)} |\n{'|---' * 6}|")
    rows = {}
    for task in tasks:
        walk = WebWalk(task, _NamingHosts(topic_of(task, "sentence"), model), searches=searches)
        deque(walk, maxlen=0)
        rows[task.name] = list(walk.figures())
    for name, row in (rows | {"mean": np.mean(list(rows.values()), axis=0)}).items():
        print(f"| {name} | {' | '.join(f'{figure:.2f}' for figure in row)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.openweb", description=__doc__)
    parser.add_argument("--suite", choices=SUITES, default="unseen")
    parser.add_argument("--start", choices=("search", "seed"), default="search")
    parser.add_argument("--only", default="", help="a regular expression for the tasks' names")
    parser.add_argument("--fit", action="store_true", help="write the network into the package")
    options = parser.parse_args()
    tasks = load_web_tasks(options.suite, options.only)
    models = {options.suite: shipped_model()}
    if options.fit:
        write(network := fit(taught := lessons()))
        networks = {options.suite: network, "each site left out": left_out(taught, tasks[0])}
        models = {title: {**shipped_model(), "host": each} for title, each in networks.items()}
    for title, model in models.items():
        measure(title, tasks, model, searches=options.start == "search")


if __name__ == "__main__":
    main()
