"""The scheduler: its priority queue is the frontier."""

import asyncio
from collections import deque
from typing import Any, Self

from scrapy import Request, Spider, signals
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider, DontCloseSpider
from scrapy.utils.asyncio import create_looping_call
from scrapy.utils.misc import build_from_crawler, load_object
from twisted.python.failure import Failure

from focused.engine.failures import Refused, refusal_of
from focused.engine.intake import Intake, is_filtered
from focused.engine.run import Run
from focused.engine.ticket import FOUND_ON, TICKET, Ticket, open_ticket
from focused.frontier.frontier import TOO_DEEP
from focused.net.urls import resolve

_SAVE_SECONDS = 0.5


class FrontierScheduler(BaseScheduler):
    """Gives out the best URL among the hosts that may be asked right now, and no sooner.

    A request that left early would wait in the downloader, first in, first out, and no better
    link could pass it.
    """

    def __init__(self, crawler: Crawler) -> None:
        assert crawler.spider is not None
        self._crawler = crawler
        self._spider = crawler.spider
        self._run = Run.of(crawler)
        self._run.on_change = self._look_again
        self._intake = Intake(self._run, self._spider)
        self._dupefilter = build_from_crawler(
            load_object(crawler.settings["DUPEFILTER_CLASS"]), crawler
        )
        self._most_tickets = crawler.settings.getint("CONCURRENT_REQUESTS") or float("inf")
        self._leaving: deque[Request] = deque()
        self._may_have_news = True
        self._is_asking = False
        self._alarm: asyncio.Handle | None = None
        self._waker: asyncio.Handle | None = None
        self._saver = create_looping_call(self._save)
        # The engine asks an empty scheduler again after 5 s, or whenever a request is scheduled.
        self._wake_up = Request("data:,", dont_filter=True)
        crawler.signals.connect(self._on_idle, signals.spider_idle)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def open(self, spider: Spider) -> Any:
        self._saver.start(_SAVE_SECONDS, now=False)
        return self._dupefilter.open()

    def close(self, reason: str) -> Any:
        self._run.on_change = lambda: None
        for timer in (self._alarm, self._waker):
            if timer:
                timer.cancel()
        self._saver.stop()
        self._save()
        return self._dupefilter.close(reason)

    def __len__(self) -> int:
        return self._run.job.store.counts["waiting"]

    def has_pending_requests(self) -> bool:
        if not self._run.has_started or self._run.error:
            return False
        is_undecided = self._may_have_news or self._is_asking or self._alarm is not None
        return bool(is_undecided or self._leaving or self._intake.loose)

    def enqueue_request(self, request: Request) -> bool:
        if request is self._wake_up:
            return False
        url = resolve(request.url)
        if url is None:  # file: and the like, from a spider that is not ours, have no host to rank
            self._leaving.append(request)
        elif FOUND_ON not in request.meta and (ticket := open_ticket(request)):
            self._intake.take_back(request, url, ticket)
        elif (is_filtered(request) and self._dupefilter.request_seen(request)) or (
            not self._intake.add(request, url)
        ):
            self._dupefilter.log(request, self._spider)
            return False
        self._crawler.stats.inc_value("scheduler/enqueued")
        return True

    def next_request(self) -> Request | None:
        run = self._run
        if run.has_started and not run.is_seeding and not run.error:
            self._intake.flush()
            while self._may_have_news and not self._is_asking and not self._leaving:
                if len(run.tickets) >= self._most_tickets:
                    self._may_have_news = False  # the end of a turn will be news
                    break
                self._may_have_news, self._is_asking = False, True
                run.submit(self._take, self._on_answer)
        if not self._leaving:
            return None
        self._crawler.stats.inc_value("scheduler/dequeued")
        return self._leaving.popleft()

    def _take(self) -> tuple[Ticket, str | None] | float | None:
        """Return a ticket and any reason to refuse it, or else how long to wait for one."""
        frontier = self._run.job.frontier
        if (entry := frontier.take()) is None:
            wait = None if frontier.budget.halt() else frontier.queue.wait()
            return None if wait is None else min(wait, frontier.budget.seconds_left())
        ticket = Ticket(entry, entry.host)
        if entry.revisit and (stored := self._run.job.store.pages.get(entry.key)):
            ticket.headers = {
                "If-None-Match": stored.etag,
                "If-Modified-Since": stored.last_modified,
            }
        return ticket, frontier.refusal(entry)

    def _on_answer(self, answer: tuple[Ticket, str | None] | float | None) -> None:
        self._is_asking = False
        if self._alarm:
            self._alarm.cancel()
            self._alarm = None
        if isinstance(answer, tuple):
            ticket, refusal = answer
            self._may_have_news = True
            if refusal:
                self._run.skip(
                    ticket, Refused(refusal, retryable=refusal == TOO_DEEP, was_asked=False)
                )
            else:
                self._run.tickets.add(ticket)
                self._leaving.append(self._request_for(ticket))
        elif answer is not None:
            self._alarm = asyncio.get_running_loop().call_later(answer, self._on_alarm)
        if self._run.job.store.is_shared:
            self._wake_engine()

    def _request_for(self, ticket: Ticket) -> Request:
        request = self._intake.packer.unpack(ticket.entry)
        ticket.priority, ticket.own_headers = request.priority, frozenset(request.headers)
        ticket.errback, ticket.on_failure = request.errback, self._on_failure
        request.errback = self._on_failure
        request.meta[TICKET] = ticket
        if ticket.entry.revisit:
            request.headers.update({name: value for name, value in ticket.headers.items() if value})
            request.meta["handle_httpstatus_list"] = [304, 404, 410]
        return request

    def _on_failure(self, failure: Failure) -> Any:
        """An errback sees every way in which a download can fail, which no middleware does."""
        ticket: Ticket = failure.request.meta[TICKET]  # type: ignore[attr-defined]
        if not ticket.is_settled and not self._run.error:
            assert failure.value is not None
            self._run.skip(ticket, refusal_of(failure.value))
        if ticket.errback:
            return ticket.errback(failure)
        return None if getattr(self._spider, "reports_failures", False) else failure

    def _on_idle(self) -> None:
        if not self._run.has_started:
            return
        # Nothing is in flight, so a middleware has dropped or replaced these requests unseen.
        if lost := [*self._run.tickets]:
            for ticket in lost:
                self._run.skip(ticket, Refused("dropped by a middleware", was_asked=False))
            raise DontCloseSpider
        if limit := self._run.job.frontier.budget.limit_reached():
            raise CloseSpider(limit)

    def _on_alarm(self) -> None:
        self._alarm = None
        self._look_again()

    def _look_again(self) -> None:
        self._may_have_news = True
        self._wake_engine()

    def _wake_engine(self) -> None:
        if self._waker is None:
            self._waker = asyncio.get_running_loop().call_soon(self._schedule_wake_up)

    def _schedule_wake_up(self) -> None:
        self._waker = None
        if self._crawler.engine.spider is not None:
            self._crawler.engine.crawl(self._wake_up)

    def _save(self) -> None:
        if self._run.has_started:
            self._intake.flush()
            self._run.submit(self._run.job.frontier.save)
            if self._run.job.store.is_shared and self._run.tickets:
                self._look_again()  # other workers' links come with no signal
