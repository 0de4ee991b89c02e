"""A task as an offline walk: the real parser, scorer and strategy, without the waiting."""

from collections.abc import Callable
from functools import partial
from itertools import islice

from benchmarks.harvest.pages import scored_page, topic_of
from benchmarks.harvest.run import Run
from benchmarks.harvest.walk import Walk
from benchmarks.testweb import Task
from focused.scorers import Topic
from focused.strategies import Strategy


def walk_of(task: Task, strategy: Strategy) -> Walk:
    return Walk(strategy, partial(scored_page, task, strategy.topic), [task.seed_url])


def replay(task: Task, mode: str, make: Callable[[Topic], Strategy]) -> Run:
    pages = islice(walk_of(task, make(topic_of(task, mode))), task.budget)
    verdicts = {page.document.url: page.relevant for page in pages}
    return Run(task, list(verdicts), {url for url, relevant in verdicts.items() if relevant})
