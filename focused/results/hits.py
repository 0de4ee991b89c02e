"""Find a job's pages by their words."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from heapq import nsmallest
from typing import Any

from focused.results.kept_job import KeptJob
from focused.scorers import Query, Snippet, make_snippet
from focused.store import Record


@dataclass(frozen=True)
class Hit:
    page: Record
    bm25: float
    snippet: Snippet

    def fields(self) -> dict[str, Any]:
        return {
            "url": self.page.url,
            "title": self.page.title,
            "snippet": self.snippet.text,
            "highlights": self.snippet.highlights,
            "bm25": self.bm25,
            "score": self.page.score,
            "relevant": self.page.relevant,
            "language": self.page.language,
            "fetched_at": self.page.fetched_at,
        }


def search(job: KeptJob, query: Query, top: int, *, any_clause: bool = False) -> list[Hit]:
    """Return the best pages that satisfy all clauses, or else those that satisfy the most."""
    ranked = _by_most_clauses(job, query, top) if any_clause else _by_all_clauses(job, query, top)
    hits = []
    for page_id, bm25 in ranked:
        for page in job.store.pages.by_ids([page_id]):
            wanted = query.pattern(page.language).sequences
            snippet = make_snippet(page.text, wanted, job.analyzer, page.language)
            hits.append(Hit(page, bm25, snippet))
    return hits


def bm25_of_pages(job: KeptJob, query: Query) -> dict[int, float]:
    """Return the rank of each page that holds anything of a query, by the page's id."""
    ranks: dict[int, float] = {}
    for match in job.matches(query):
        anything = [phrase for clause in match.clauses for phrase in clause]
        ranks.update(job.store.index.search(replace(match, clauses=[anything])))
    return ranks


def parts_of(snippet: Snippet) -> Iterator[tuple[str, bool]]:
    """Yield a snippet's text piece by piece, and whether each piece is a match."""
    done = 0
    for start, end in snippet.highlights:
        yield snippet.text[done:start], False
        yield snippet.text[start:end], True
        done = end
    yield snippet.text[done:], False


def _by_all_clauses(job: KeptJob, query: Query, top: int) -> list[tuple[int, float]]:
    found = [row for match in job.matches(query) for row in job.store.index.search(match, top)]
    return nsmallest(top, found, key=lambda row: (-row[1], row[0]))


def _by_most_clauses(job: KeptJob, query: Query, top: int) -> list[tuple[int, float]]:
    satisfied: Counter[int] = Counter()
    bm25: defaultdict[int, float] = defaultdict(float)
    for match in job.matches(query):
        for clause in match.clauses:
            for page_id, rank in job.store.index.search(replace(match, clauses=[clause])):
                satisfied[page_id] += 1
                bm25[page_id] += rank
    return nsmallest(top, bm25.items(), key=lambda row: (-satisfied[row[0]], -row[1], row[0]))
