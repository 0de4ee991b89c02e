"""A task as an offline walk: the real parser, scorer and strategy, without the waiting."""

from collections.abc import Callable
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harvest.documents import document_of
from benchmarks.harvest.run import Run
from benchmarks.harvest.walk import Walk
from benchmarks.testweb import Task
from focused.extract import read_page
from focused.net.urls import path_of
from focused.scorers import ScoredPage, Topic
from focused.strategies import Strategy

ORIGIN = "http://site.test"


def topic_of(task: Task, mode: str) -> Topic:
    with TemporaryDirectory() as folder:
        query = task.topic_arguments(mode, Path(folder)).get("query")
        examples = [read_page(file.read_bytes()) for file in sorted(Path(folder).iterdir())]
    return Topic(query, examples)


def walk_of(task: Task, strategy: Strategy) -> Walk:
    def fetch(url: str) -> ScoredPage:
        return strategy.topic.assess(document_of(task.site, ORIGIN, path_of(url)))

    return Walk(strategy, fetch, [ORIGIN + task.seed])


def replay(task: Task, mode: str, make: Callable[[Topic], Strategy]) -> Run:
    pages = islice(walk_of(task, make(topic_of(task, mode))), task.budget)
    verdicts = {path_of(page.document.url): page.relevant for page in pages}
    return Run(task, list(verdicts), {path for path, relevant in verdicts.items() if relevant})
