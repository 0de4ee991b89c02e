"""What a report says. Every list is bounded, so the page is small whatever the job's size."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import PurePath
from typing import NamedTuple

from focused.net.urls import host_of
from focused.results.filters import Filters
from focused.results.kept_job import KeptJob
from focused.results.report.zipf import SAMPLED_PAGES, Vocabulary, count_words
from focused.results.selection import Selection
from focused.scorers import Snippet, make_snippet
from focused.store import Record

BEST_PAGES = 300
_BEST_HOSTS = 10
_LEARNED_WORDS = 20
_LONGEST_PATH = 8
_POINTS_ON_A_CURVE = 300


class Step(NamedTuple):
    url: str
    title: str = ""
    parent: str = ""
    anchor: str = ""
    """The text of the link that led here."""


class BestPage(NamedTuple):
    number: int
    depth: int
    score: float
    relevant: bool
    snippet: Snippet
    matched: list[str]
    path: list[Step]
    """From the seed, or from as near to it as is shown, to the page itself."""


class Host(NamedTuple):
    name: str
    pages: int
    relevant: int


@dataclass(frozen=True)
class Findings:
    name: str
    arguments: dict[str, str]
    query: str
    examples: list[str]
    stop_reason: str
    period: tuple[str, str]
    pages: int
    relevant: int
    waiting: int
    harvest: list[tuple[int, int]]
    """Pages fetched, and how many of them were relevant."""
    best: list[BestPage]
    hosts: list[Host]
    host_count: int
    skipped: list[tuple[str, int, str]]
    learned: list[tuple[str, float]]
    vocabulary: Vocabulary


def gather(job: KeptJob) -> Findings:
    store = job.store
    pages: Counter[str] = Counter()
    relevant: Counter[str] = Counter()
    verdicts: list[tuple[int, bool]] = []
    for _, number, url, is_relevant, hidden in job.rows("number, url, relevant, hidden"):
        host, counts = host_of(url), bool(is_relevant and not hidden)
        pages[host] += 1
        relevant[host] += counts
        verdicts.append((number, counts))
    hosts = sorted(pages, key=lambda host: (-relevant[host], pages[host], host))
    [(first, last)] = store.database.run("SELECT min(fetched_at), max(fetched_at) FROM pages")
    sample = _evenly(store.pages.exported_ids(), SAMPLED_PAGES)
    return Findings(
        name=PurePath(store.name).name,
        arguments=job.arguments,
        query=job.topic_parts["query"] or "",
        examples=[each.title or PurePath(each.url).name for each in job.topic_parts["examples"]],
        stop_reason=store.fact("stop_reason") or "",
        period=(first or "", last or ""),
        pages=pages.total(),
        relevant=relevant.total(),
        waiting=store.counts["waiting"],
        harvest=_harvest(verdicts),
        best=_best_pages(job),
        hosts=[Host(host, pages[host], relevant[host]) for host in hosts[:_BEST_HOSTS]],
        host_count=len(hosts),
        skipped=store.skipped(),
        learned=(store.fact("learned_words") or [])[:_LEARNED_WORDS],
        vocabulary=count_words(store.pages.by_ids(sample)),
    )


def _evenly(numbers: Sequence[int], most: int) -> list[int]:
    """Return at most so many of the numbers, evenly spread, the first and the last among them."""
    if len(numbers) <= most:
        return list(numbers)
    return [numbers[place * (len(numbers) - 1) // (most - 1)] for place in range(most)]


def _harvest(verdicts: list[tuple[int, bool]]) -> list[tuple[int, int]]:
    so_far = list(accumulate((int(counts) for _, counts in sorted(verdicts)), initial=0))
    return [(pages, so_far[pages]) for pages in _evenly(range(len(so_far)), _POINTS_ON_A_CURVE)]


def _best_pages(job: KeptJob) -> list[BestPage]:
    best = [
        BestPage(
            *(page.number, page.depth, page.score, page.relevant),
            snippet=_highlighted(job, page),
            matched=page.matched,
            path=[Step(page.url, page.title, page.parent, page.anchor)],
        )
        for page in Selection(job, Filters(top=BEST_PAGES))
        if page.status != "gone"
    ]
    _trace_back(job, [page.path for page in best])
    return best


def _highlighted(job: KeptJob, page: Record) -> Snippet:
    words = [tuple(job.analyzer.tokens(word, page.language)) for word in page.matched]
    whole = 4 * len(page.snippet) + 1  # it is an excerpt already
    return make_snippet(page.snippet, filter(None, words), job.analyzer, page.language, whole)


def _trace_back(job: KeptJob, paths: list[list[Step]]) -> None:
    """Lengthen all paths by one step at a time, since each look-up by URL reads the table."""
    known: dict[str, Step] = {}
    for _ in range(_LONGEST_PATH - 1):
        paths = [path for path in paths if path[0].parent]
        if wanted := sorted({path[0].parent for path in paths} - known.keys()):
            marks = ", ".join("?" * len(wanted))
            query = f"SELECT url, title, parent, anchor FROM pages WHERE url IN ({marks})"
            known |= {row[0]: Step(*row) for row in job.store.database.run(query, wanted)}
        for path in paths:
            path.insert(0, known.get(path[0].parent) or Step(path[0].parent))
