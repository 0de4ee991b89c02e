"""The downloader middleware that scores each response and sets `Request.priority` on its links."""

import asyncio
from typing import Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.misc import load_object

from focused.engine.examples import documents_of, fetch_examples
from focused.engine.failures import Refused
from focused.engine.reading import score
from focused.engine.run import Run, arguments_of_any_spider
from focused.engine.ticket import FOUND_ON, NOT_A_PAGE, STAMP, UNSCORED, Ticket, open_ticket
from focused.extract import Unreadable
from focused.inputs import build_topic, check_topic
from focused.job.job import example_urls
from focused.net.urls import key_of, resolve
from focused.scheduler import FrontierScheduler
from focused.scorers import ScoredPage
from focused.strategies import Strategy, strategy_class
from focused.strategies.single_page import rate_links

PAGE = "focused_page"
"""The key of `Response.meta` under which a callback finds the `ScoredPage`."""
SCRIPTED = "focused/looks_scripted"
"""The statistic that counts pages which scripts may have had to fill."""

_REMEMBERED_LINKS = 200_000
_STATUS_ON_REVISIT = {304: "unchanged", 404: "gone", 410: "gone"}


class ScoringMiddleware:
    """Works with the frontier, or alone in any spider. Order it below 550, after the retries."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        # Not `issubclass`, to which any scheduler is a subclass of any other.
        has_frontier = FrontierScheduler in load_object(crawler.settings["SCHEDULER"]).__mro__
        self._rater = _WithFrontier(crawler) if has_frontier else _Alone(crawler)
        crawler.signals.connect(self._stamp, signals.request_scheduled)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_request(self, request: Request) -> Response | None:
        """Answer for an example that is also a seed, which was fetched to read the topic."""
        run = Run.if_any(self._crawler)
        if run and run.examples and open_ticket(request) and request.url in run.examples:
            example = run.examples.pop(request.url)
            if example.url == request.url:
                return example.replace(request=None)
            run.examples[example.url] = example
            return Response(request.url, status=302, headers={"Location": example.url})
        return None

    async def process_response(self, request: Request, response: Response) -> Response:
        is_aside = any(map(request.meta.get, (NOT_A_PAGE, UNSCORED, "dont_obey_robotstxt")))
        if open_ticket(request) is None and (is_aside or resolve(response.url) is None):
            return response
        request.meta.pop(PAGE, None)
        if page := await self._rater.rate(request, response):
            request.meta[PAGE] = page
        return response

    def _stamp(self, request: Request) -> None:
        """Add the strategy's priority to whatever a user's code gave the request."""
        request.meta.pop(PAGE, None)  # a callback may have passed its own meta on
        if url := resolve(request.url):
            priority = self._rater.priority_of(request, key_of(url))
            if priority is not None:
                request.priority += priority
                request.meta[STAMP] = priority


class _WithFrontier:
    def __init__(self, crawler: Crawler) -> None:
        self._run = Run.of(crawler)

    async def rate(self, request: Request, response: Response) -> ScoredPage | None:
        run, ticket = self._run, open_ticket(request)
        if ticket is None or request.meta.get(NOT_A_PAGE):
            return None
        frontier = run.job.frontier
        if ticket.entry.revisit and (status := _STATUS_ON_REVISIT.get(response.status)):
            ticket.findings = await run.call(frontier.recheck, ticket.entry, status)
        if not 200 <= response.status < 300:
            return None
        try:
            fetched = await score(response, run.job.topic, keeps_body=run.keeps_bodies)
        except Unreadable as error:
            ticket.refusal = Refused(str(error))
            return None
        if fetched.page.document.looks_scripted:
            run.crawler.stats.inc_value(SCRIPTED)
        ticket.findings = await run.call_in_steps(frontier.assess(ticket.entry, fetched))
        return fetched.page

    def priority_of(self, request: Request, key: int) -> int | None:
        source: Ticket | None = request.meta.get(FOUND_ON)
        if source is None:
            return None
        found = source.findings.new.get(key) if source.findings else None
        return found.priority if found else 0


class _Alone:
    """Scrapy's own scheduler cannot change a priority, so each link is rated once, when found."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._arguments = arguments_of_any_spider(crawler)
        check_topic(self._arguments)
        self._strategy_class = strategy_class(self._arguments.get("strategy") or "shark")
        self._strategy: asyncio.Future[Strategy] | None = None
        self._priorities: dict[int, int] = {}

    async def rate(self, request: Request, response: Response) -> ScoredPage | None:
        if not 200 <= response.status < 300:
            return None
        self._strategy = self._strategy or asyncio.ensure_future(self._make_strategy())
        strategy = await asyncio.shield(self._strategy)
        try:
            page = (await score(response, strategy.topic)).page
        except Unreadable:
            return None
        for link, priority in rate_links(strategy, page, request.meta.get("depth", 0)):
            key = key_of(link.url)
            self._priorities.pop(key, None)
            self._priorities[key] = priority
        if len(self._priorities) > _REMEMBERED_LINKS:
            self._priorities = dict([*self._priorities.items()][-_REMEMBERED_LINKS // 2 :])
        return page

    def priority_of(self, request: Request, key: int) -> int | None:
        is_repeat = request.meta.get("retry_times") or request.meta.get("redirect_times")
        return None if is_repeat else self._priorities.get(key)

    async def _make_strategy(self) -> Strategy:
        responses = await fetch_examples(self._crawler, example_urls(self._arguments))
        return self._strategy_class(build_topic(self._arguments, await documents_of(responses)))
