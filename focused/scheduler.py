"""The scheduler: its priority queue is the frontier. Scrapy's own queue cannot re-rank."""

import asyncio
import secrets
import sys
from collections import deque
from typing import Any, Self

from scrapy import Request, Spider, signals
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler
from scrapy.dupefilters import BaseDupeFilter
from scrapy.exceptions import CloseSpider, DontCloseSpider
from scrapy.utils.asyncio import create_looping_call
from scrapy.utils.misc import build_from_crawler, load_object
from twisted.python.failure import Failure

from focused.core.async_frontier import AsyncFrontier
from focused.core.components import frontier_of, is_focused, job_of, outcome_of, seeds_scheduled
from focused.core.failures import DROPPED, PAUSED, Refused, refusal_of
from focused.core.meta import FINDINGS, FOUND_ON, KIND
from focused.core.scrapy_internals import open_files_limit, wake_engine
from focused.core.serialization import OWN_ERRBACK, RequestSerializer
from focused.dupefilter import is_second_chance, is_seed, key_of_request
from focused.job.job import Job
from focused.job.outcome import Outcome
from focused.net.urls import host_of, resolve
from focused.store import Entry, LinkKind, State, Turn

_SAVE_SECONDS = 0.5


class FrontierScheduler(BaseScheduler):
    """Hands out the best URL among the hosts that may be asked right now, and no sooner.

    A request that left early would wait in the downloader, where no better link could pass it.
    """

    def __init__(
        self,
        crawler: Crawler,
        job: Job,
        frontier: AsyncFrontier,
        dupefilter: BaseDupeFilter,
        outcome: Outcome,
    ) -> None:
        assert crawler.spider is not None
        self.dupefilter = dupefilter
        self._crawler, self._spider = crawler, crawler.spider
        self._job, self._frontier, self._outcome = job, frontier, outcome
        self._serializer = RequestSerializer(
            self._spider, self._on_failure, is_guarded=is_focused(self._spider)
        )
        concurrency = crawler.settings.getint("CONCURRENT_REQUESTS") or sys.maxsize
        self._most_turns = min(concurrency, open_files_limit() // 4)
        self._ready: deque[Request] = deque()
        self._is_running = self._should_ask = self._is_asking = False
        self._timer: asyncio.Handle | None = None
        """Set while every host with a waiting link needs rest."""
        self._saver = create_looping_call(self._save)
        frontier.on_change(self._ask_again)
        crawler.signals.connect(self._on_seeds_scheduled, seeds_scheduled)
        crawler.signals.connect(self._on_idle, signals.spider_idle)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        dupefilter = build_from_crawler(load_object(crawler.settings["DUPEFILTER_CLASS"]), crawler)
        return cls(crawler, job_of(crawler), frontier_of(crawler), dupefilter, outcome_of(crawler))

    def open(self, spider: Spider) -> Any:
        self._saver.start(_SAVE_SECONDS, now=False)
        return self.dupefilter.open()

    def close(self, reason: str) -> Any:
        self._is_running = False
        if self._timer:
            self._timer.cancel()
        self._saver.stop()
        self._save()
        return self.dupefilter.close(reason)

    def __len__(self) -> int:
        return self._job.store.counts["waiting"]

    def has_pending_requests(self) -> bool:
        if not self._is_running or self._outcome.error:
            return False
        self._frontier.flush()
        return bool(self._ready or self._should_ask or self._is_asking or self._timer)

    def enqueue_request(self, request: Request) -> bool:
        """Let a request wait in the frontier at its `priority`. Return False for a duplicate."""
        url = resolve(request.url)
        # Scrapy exempts start requests from the dupefilter, which would fetch a seed twice.
        is_filtered = not request.dont_filter or is_seed(request)
        if url is None:  # file: and the like, from another spider, have no host to wait for
            self._ready.append(request)
        elif FOUND_ON not in request.meta and (turn := self._frontier.turn_of(request)):
            self._requeue(request, url, turn)
        elif is_filtered and self.dupefilter.request_seen(request):
            self.dupefilter.log(request, self._spider)
            return False
        else:
            self._add(request, url, is_filtered)
        self._crawler.stats.inc_value("scheduler/enqueued")
        return True

    def next_request(self) -> Request | None:
        if self._is_running and not self._outcome.error:
            self._frontier.flush()
            while self._should_ask and not self._is_asking and not self._ready:
                self._should_ask = False
                if len(self._frontier.turns()) < self._most_turns:
                    self._is_asking = True
                    self._frontier.take(self._on_answer)
        if not self._ready:
            return None
        self._crawler.stats.inc_value("scheduler/dequeued")
        return self._ready.popleft()

    def _add(self, request: Request, url: str, is_filtered: bool) -> None:
        parent: Request | None = request.meta.get(FOUND_ON)
        found_in = self._frontier.turn_of(parent)
        key = key_of_request(request)
        known = self._frontier.entry(key, found_in)
        if not is_filtered or (known and not is_second_chance(request, known)):
            key = secrets.randbits(63)  # it is meant to be fetched again, so it needs its own row
        findings = parent.meta.get(FINDINGS) if parent and found_in else None
        entry = findings.links.get(key) if findings else None
        if entry is None or entry.state is not State.NEW:
            entry = Entry(key, url, host_of(url), request.meta.get("depth", 0))
            entry.kind = request.meta.get(KIND, LinkKind.SEED if is_seed(request) else entry.kind)
            if KIND in request.meta:
                entry.depth = 0
            elif found_in:
                entry.depth, entry.parent = found_in.entry.depth + 1, found_in.entry.url
        entry.rank = request.priority
        self._serializer.dump(request, entry, entry.url)
        self._frontier.add(entry, found_in)

    def _requeue(self, request: Request, url: str, turn: Turn) -> None:
        """Let a redirect or a retry wait for its host like any link, as the entry that it was."""
        entry = turn.entry
        entry.rank = request.priority
        self._serializer.dump(request, entry, url)
        if url != entry.url or request.meta.get("redirect_times", 0) > entry.redirects:
            self._frontier.redirect(turn, url)
        else:
            self._frontier.put_back(turn)

    def _on_answer(self, answer: Turn | float | None) -> None:
        self._is_asking = False
        if self._timer:
            self._timer.cancel()
            self._timer = None
        if isinstance(answer, Turn):
            self._should_ask = True
            self._ready.append(self._request_for(answer))
        elif answer is not None:
            self._timer = asyncio.get_running_loop().call_later(answer, self._ask_again)
        if self._job.store.is_shared:
            self._wake_engine()

    def _request_for(self, turn: Turn) -> Request:
        request = self._serializer.load(turn)
        if turn.entry.revisit:
            request.meta["dont_cache"] = True
            if is_focused(self._spider):  # another spider's callback expects the page
                request.headers.update(turn.conditions)
                request.meta["handle_httpstatus_list"] = [304, 404, 410]
        return request

    def _on_failure(self, failure: Failure) -> Any:
        """End a failed request's turn. No middleware sees every failure, as an errback does."""
        request: Request = failure.request  # type: ignore[attr-defined]
        if (turn := self._frontier.turn_of(request)) and not self._outcome.error:
            assert failure.value is not None
            if (refusal := refusal_of(failure.value)).reason == PAUSED:
                self._frontier.put_back(turn)
                return None
            self._frontier.skip(turn, refusal)
        if errback := request.meta[OWN_ERRBACK]:
            return errback(failure)
        return None if is_focused(self._spider) else failure

    def _on_seeds_scheduled(self) -> None:
        self._is_running = True
        self._ask_again()

    def _on_idle(self) -> None:
        if not self._is_running:
            return
        # Nothing is in flight, so a middleware has dropped or replaced these requests unseen.
        if lost := self._frontier.turns():
            for turn in lost:
                self._frontier.skip(turn, Refused(DROPPED, was_asked=False))
            raise DontCloseSpider
        if limit := self._frontier.limit_reached():
            raise CloseSpider(limit)

    def _ask_again(self) -> None:
        self._should_ask = True
        self._wake_engine()

    def _wake_engine(self) -> None:
        if self._is_running:
            wake_engine(self._crawler)

    def _save(self) -> None:
        if self._frontier.is_open:
            self._frontier.save()
            self._ask_again()  # other workers' links and a user's marks come with no signal
