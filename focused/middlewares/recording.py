"""The outermost spider middleware. It owns the moment at which a page is done."""

from collections.abc import AsyncIterator, Mapping
from typing import Any, Self

from itemadapter import ItemAdapter
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response

from focused.engine.failures import Refused
from focused.engine.run import Run
from focused.engine.ticket import FOUND_ON, Ticket, open_ticket, record_of
from focused.errors import FocusedError
from focused.steps import LINKS_IN_A_STEP, pause


class RecordingMiddleware:
    """Stores a page, its links and "done" as one, and only then lets the item out."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._run = Run.of(crawler)
        # Another spider's items are its own, and say nothing of the stored page.
        self._items_are_pages = getattr(crawler.spider, "exports_stored_pages", False)
        if self._items_are_pages:
            crawler.signals.connect(self._on_item_scraped, signals.item_scraped)
            crawler.signals.connect(self._on_item_dropped, signals.item_dropped)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_start(self, start: AsyncIterator[Any]) -> AsyncIterator[Any]:
        if self._items_are_pages or await self._run.start():
            async for output in start:
                yield output

    async def process_spider_output(
        self, response: Response | None, result: AsyncIterator[Any]
    ) -> AsyncIterator[Any]:
        ticket = open_ticket(response.request if response else None)
        if ticket is None:
            async for output in result:
                yield output
            return

        items, requests, failure = [], 0, None
        ticket.has_output = True
        try:
            async for output in result:
                if not isinstance(output, Request):
                    items.append(output)
                    continue
                output.meta[FOUND_ON] = ticket
                self._crawler.engine.crawl(output)
                if (requests := requests + 1) % LINKS_IN_A_STEP == 0:
                    await pause()
        except Exception as error:
            failure = error
        if self._items_are_pages and not items and (record := self._run.exported_record(ticket)):
            record.hidden = "dropped"  # by a middleware; a rebuilt feed must not bring it back
        if await self._finish(ticket):
            for item in items:
                yield item
        if failure:
            raise failure

    def process_spider_exception(self, response: Response, exception: Exception) -> None:
        if (ticket := open_ticket(response.request)) and not ticket.has_output:
            self._run.skip(ticket, Refused(f"error ({type(exception).__name__})", retryable=True))

    async def _finish(self, ticket: Ticket) -> bool:
        run = self._run
        if ticket.refusal and not ticket.children:
            run.skip(ticket, ticket.refusal)
            return True
        children, ticket.children = list(ticket.children.values()), {}
        turn = run.end_turn(ticket)
        run.on_change()
        try:
            return await run.call(run.job.frontier.finish, turn, ticket.findings, children)
        except FocusedError:
            return False  # the run has noted it, and is ending

    def _on_item_scraped(self, item: Any, response: Response | None) -> None:
        """Keep what a user's pipelines made of a page, since feeds are rebuilt from the store."""
        fields = dict(item if isinstance(item, Mapping) else ItemAdapter(item))
        if (record := record_of(response)) and fields != record.fields():
            self._run.submit(lambda: self._run.job.store.pages.amend(record.key, fields))

    def _on_item_dropped(self, response: Response | None) -> None:
        if record := record_of(response):
            self._run.submit(lambda: self._run.job.store.pages.drop(record.key))
