"""What the learned strategy costs over a long replay, parsing and scoring aside."""

from collections.abc import Iterable
from itertools import islice
from statistics import mean
from time import process_time

import msgpack

from benchmarks.harvest.walk import Walk
from benchmarks.testweb import Task
from focused.extract import read_page
from focused.scorers import ScoredPage, Topic
from focused.store.entry import Entry
from focused.strategies import Visit
from focused.strategies.learned import Learned

_PAGES = 2000


def cost(task: Task) -> list[float]:
    """Return mean and longest CPU ms of a page, entries written a page, and the snapshot's MB."""
    times: list[float] = []

    class Timed(Learned):
        def observe(self, visit: Visit) -> Iterable[Entry]:
            start = process_time()
            changed = super().observe(visit)
            times.append(1000 * (process_time() - start))
            return changed

    def fetch(url: str) -> ScoredPage:
        return strategy.topic.assess(read_page(task.read(url), url, "text/html; charset=utf-8"))

    strategy = Timed(Topic(task.query))
    walk = Walk(strategy, fetch, [task.seed_url])
    pages = sum(1 for _ in islice(walk, _PAGES))
    size = len(msgpack.packb(strategy.snapshot()))
    return [mean(times), max(times), walk.writes / pages, size / 1e6]
