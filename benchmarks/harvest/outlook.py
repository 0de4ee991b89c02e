"""How well the learned strategy foretells what the next fetches bring."""

from itertools import islice

from benchmarks.harvest.lessons import OUTLOOK
from benchmarks.harvest.pages import topic_of
from benchmarks.harvest.replay import walk_of
from benchmarks.testweb import Task
from focused.strategies.learned import Learned


def outlook_error(task: Task, mode: str) -> float:
    """Stop at the budget, and return by how many relevant pages the forecast is out."""
    strategy = Learned(topic_of(task, mode))
    pages = iter(walk := walk_of(task, strategy))
    for _ in islice(pages, task.budget):
        pass
    expected = strategy.expected_relevant(walk, OUTLOOK) or 0.0
    return abs(expected - sum(page.relevant for page in islice(pages, OUTLOOK)))
