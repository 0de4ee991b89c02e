"""Choose and order the pages of an export."""

from collections.abc import Iterator
from typing import NamedTuple

from focused.results.filters import Filters
from focused.results.hits import bm25_of_pages
from focused.results.kept_job import KeptJob
from focused.results.rescoring import rescore
from focused.scorers import Topic
from focused.store import Record


class _Candidate(NamedTuple):
    page_id: int
    number: int
    score: float
    relevant: bool


class Selection:
    """Holds the pages' ids alone, and reads the pages as they are asked for."""

    def __init__(self, job: KeptJob, filters: Filters, new_topic: Topic | None = None) -> None:
        self._job = job
        self._new_topic = new_topic
        self.available = 0
        """The number of pages that the filters had to choose from."""
        candidates = [
            page
            for page in self._candidates(filters.since)
            if page.score >= filters.min_score and (page.relevant or not filters.only_relevant)
        ]
        bm25 = self._bm25() if candidates else {}
        candidates.sort(key=lambda page: (-page.score, -bm25.get(page.page_id, 0), page.number))
        self._ids = [page.page_id for page in candidates[: filters.top]]

    def __len__(self) -> int:
        return len(self._ids)

    def __iter__(self) -> Iterator[Record]:
        return self._read(self._ids)

    def _candidates(self, since: str) -> Iterator[_Candidate]:
        columns = "number, score, relevant, changed_at, hidden"
        for page_id, number, score, relevant, changed_at, hidden in self._job.rows(columns):
            self.available += not hidden
            if hidden or changed_at < since:
                continue
            if self._new_topic is None:
                yield _Candidate(page_id, number, score, bool(relevant))
            else:
                for page in self._read([page_id]):
                    yield _Candidate(page_id, number, page.score, page.relevant)

    def _read(self, ids: list[int]) -> Iterator[Record]:
        for page in self._job.store.pages.by_ids(ids):
            yield rescore(page, self._new_topic) if self._new_topic else page

    def _bm25(self) -> dict[int, float]:
        if self._new_topic:
            text = self._new_topic.query and self._new_topic.query.text
        else:
            text = self._job.topic_parts["query"]
        return bm25_of_pages(self._job, self._job.read_query(text)) if text else {}
