"""Choose a job's pages, and put the best first."""

import re
import time
from collections.abc import Collection, Container, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property

from focused.errors import WrongCall, did_you_mean
from focused.job.options import duration
from focused.results.hits import bm25_of_pages, tier
from focused.results.kept_job import KeptJob
from focused.results.rescoring import rescore
from focused.scorers import Topic
from focused.store import Record
from focused.store.catalog import Stub
from focused.store.record import timestamp

KINDS = ("content", "listing")
STATUSES = ("new", "changed", "unchanged", "gone")


@dataclass(frozen=True)
class Filters:
    """Which pages are wanted. Each default lets all pass."""

    min_score: float = 0.0
    only_relevant: bool = False
    since: str = ""
    """The earliest `changed_at`."""
    runs: Container[int] | None = None
    """One of these runs must have found the page new, changed or gone."""
    statuses: Collection[str] = ()
    kinds: Collection[str] = ()
    include: Sequence[re.Pattern[str]] = ()
    exclude: Sequence[re.Pattern[str]] = ()
    top: int | None = None

    def allow_page(self, page: Stub) -> bool:
        """Whether a page passes the filters that do not depend on the topic."""
        return (
            page.changed_at >= self.since
            and (self.runs is None or page.news_run in self.runs)
            and (not self.statuses or page.status in self.statuses)
            and (not self.kinds or page.kind in self.kinds)
            and (not self.include or any(each.search(page.url) for each in self.include))
            and not any(each.search(page.url) for each in self.exclude)
        )

    def allow_verdict(self, page: Stub | Record) -> bool:
        """Whether a page scores enough. One that the user marked `yes` always does."""
        if page.mark == "yes":
            return True
        return page.score >= self.min_score and (page.relevant or not self.only_relevant)


class Selection:
    """Holds the pages' ids alone, and reads the pages as they are asked for."""

    def __init__(self, job: KeptJob, filters: Filters, new_topic: Topic | None = None) -> None:
        self._job = job
        self._new_topic = new_topic
        self.available = 0
        """The number of pages that the filters had to choose from."""
        self.below_score = 0
        """The number of pages that were left out for their score or verdict alone."""
        self.relevant = 0
        """The number of relevant pages that passed the filters, before `top`."""
        ranks = []
        for page_id, page in self._chosen(filters):
            self.relevant += page.relevant
            bm25 = self._bm25.get(page_id, 0)
            ranks.append((tier(page), -page.score, -page.confidence, -bm25, page.number, page_id))
        self.ids = [rank[-1] for rank in sorted(ranks)[: filters.top]]

    def __len__(self) -> int:
        return len(self.ids)

    def __iter__(self) -> Iterator[Record]:
        return self._read(self.ids)

    def _chosen(self, filters: Filters) -> Iterator[tuple[int, Stub | Record]]:
        for stub in self._job.catalog.stubs():
            self.available += not stub.hidden
            if stub.hidden or not filters.allow_page(stub):
                continue
            page = next(self._read([stub.id]), stub) if self._new_topic else stub
            if filters.allow_verdict(page):
                yield stub.id, page
            else:
                self.below_score += 1

    def _read(self, ids: list[int]) -> Iterator[Record]:
        topic = self._new_topic
        for page in self._job.store.pages.by_ids(ids):
            yield rescore(page, topic, self._job.options.kinds) if topic else page

    @cached_property
    def _bm25(self) -> dict[int, float]:
        topic = self._new_topic
        text = " ".join(each.text for each in topic.keywords) if topic else self._job.keywords
        return bm25_of_pages(self._job, self._job.read_query(text)) if text else {}


def read_choices(option: str, values: Sequence[str], known: Sequence[str]) -> list[str]:
    """Return the names that a repeated option lists, with commas or spaces between them."""
    names = " ".join(values).replace(",", " ").lower().split()
    for name in names or [""] * len(values):
        if name not in known:
            raise WrongCall(f"unknown {option} {name!r}; {did_you_mean(name, known)}")
    return names


def read_pattern(option: str, value: str) -> re.Pattern[str]:
    if not value:
        raise WrongCall(f"{option} needs a regular expression, such as /tag/")
    try:
        return re.compile(value)
    except (re.error, OverflowError, RecursionError) as error:
        raise WrongCall(f"{option} {value!r} is not a regular expression: {error}") from None


def read_top(value: str) -> int:
    if not (value.isdecimal() and len(value) < 16 and int(value)):
        raise WrongCall(f"--top {value.strip()!r} must be a whole number, 1 or more")
    return int(value)


def read_since(value: str) -> str:
    """Return the moment that a date, a time or an age names. A time with no zone is in UTC."""
    value = value.strip()
    try:
        # A bare number could be an age in seconds or a year, and neither should be guessed.
        if value[-1:].lower() in (*"smhdw",) and (age := duration("--since", value)) is not None:
            return timestamp(time.time() - age)
        moment = datetime.fromisoformat(value.upper())
        return timestamp(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())
    except (ValueError, OverflowError):
        raise WrongCall(
            f"--since {value!r} is no date, time or age; "
            "write it like 2026-05-01, 2026-05-01T18:30+02:00 or 1d"
        ) from None
