"""The outermost spider middleware. It stores a page, its links and "done" as one change."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from typing import Any, Self

from itemadapter import ItemAdapter
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response

from focused.core.async_frontier import AsyncFrontier
from focused.core.components import executor_of, frontier_of, is_focused, job_of
from focused.core.executor import StoreExecutor
from focused.core.failures import Refused
from focused.core.meta import FINDINGS, FOUND_ON
from focused.core.responses import HUGE_BODY, record_of
from focused.core.scrapy_internals import not_holding_back
from focused.errors import FocusedError
from focused.extensions.held_items import HeldItems
from focused.frontier.frontier import Findings
from focused.job.job import Job
from focused.store import Change, Record, Turn
from focused.utils.steps import LINKS_IN_A_STEP, pause
from focused.verdict import DROPPED, UNDECIDED, Judge

_REST_SECONDS = 0.5


class RecordingMiddleware:
    """Lets an item out only once its page is stored, so that no kill can lose or double it."""

    def __init__(
        self, crawler: Crawler, job: Job, frontier: AsyncFrontier, executor: StoreExecutor
    ) -> None:
        self._crawler = crawler
        self._options, self._store = job.options, job.store
        self._frontier = frontier
        self._executor = executor
        self._items_are_pages = is_focused(crawler.spider)
        self._has_pipelines = bool(crawler.settings.getwithbase("ITEM_PIPELINES"))
        self._collecting: set[Response] = set()
        crawler.signals.connect(self._on_item_scraped, signals.item_scraped)
        crawler.signals.connect(self._on_item_dropped, signals.item_dropped)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler, job_of(crawler), frontier_of(crawler), executor_of(crawler))

    async def process_spider_output(
        self, response: Response | None, result: AsyncIterator[Any]
    ) -> AsyncIterator[Any]:
        if response is None or (turn := self._frontier.turn_of(response.request)) is None:
            async for output in result:
                yield output
            return

        with not_holding_back(self._crawler, response):
            await _rest_if_huge(response)
            items, has_links, failure = await self._collect(response, result)
            record = self._own_record(response, has_items=bool(items))
            is_stored = await self._end(turn, response.meta.get(FINDINGS), has_links=has_links)
            await _rest_if_huge(response)
        # A better copy of the page may have been stored meanwhile.
        if is_stored and not (record and record.hidden):
            held = self._crawler.get_extension(HeldItems)
            if held and items and record and record.is_pending:
                held.hold(record, _fields_of(items.pop(0)))
            for item in items:
                yield item
        if failure:
            raise failure

    def process_spider_exception(self, response: Response, exception: Exception) -> None:
        """End the turn of a callback that failed before it had any output."""
        if (turn := self._frontier.turn_of(response.request)) and response not in self._collecting:
            refusal = Refused(f"error ({type(exception).__name__})", retryable=True)
            self._frontier.skip(turn, refusal)

    async def _collect(
        self, response: Response, result: AsyncIterator[Any]
    ) -> tuple[list[Any], bool, Exception | None]:
        """Schedule a callback's requests. Return its items, if it had requests, and its error."""
        items, requests, failure = [], 0, None
        self._collecting.add(response)
        try:
            async for output in result:
                if not isinstance(output, Request):
                    items.append(output)
                    continue
                output.meta[FOUND_ON] = response.request
                self._crawler.engine.crawl(output)
                if (requests := requests + 1) % LINKS_IN_A_STEP == 0:
                    await pause()
        except Exception as error:
            failure = error
        self._collecting.remove(response)
        return items, bool(requests), failure

    def _own_record(self, response: Response, *, has_items: bool) -> Record | None:
        """Return the record that the first item stands for, with the pipelines' judgment."""
        record = record_of(response) if self._items_are_pages else None
        if record and not (record.is_pending or self._options.exported.allows(record)):
            record = None  # so no item is the page's own
        if record and not has_items:
            record.judgments[Judge.PIPELINE] = DROPPED  # a rebuilt feed must not bring it back
        elif record and (self._has_pipelines or record.is_pending):
            record.judgments[Judge.PIPELINE] = UNDECIDED
        return record

    async def _end(self, turn: Turn, findings: Findings | None, *, has_links: bool) -> bool:
        """End the turn, and return whether its items may go to the feeds."""
        if findings and findings.unreadable and not has_links:
            self._frontier.skip(turn, Refused(findings.unreadable))
            return True
        try:
            return await self._frontier.finish(turn, findings)
        except FocusedError:
            return False  # the crawl is ending with this error

    def _on_item_scraped(self, item: Any, response: Response | None) -> None:
        """Keep what pipelines made of an item, since feeds and exports come from the store."""
        if (record := record_of(response)) is None:
            return
        fields = _fields_of(item)
        if not self._items_are_pages:
            self._executor.submit(lambda: self._store.pages.add_item(record.key, fields))
        elif (amendment := record.amendment(fields)) or Judge.PIPELINE in record.judgments:
            passed = Change(amended={record.key: amendment})
            passed.judge(record.key, Judge.PIPELINE, None)
            self._frontier.apply(passed)

    def _on_item_dropped(self, response: Response | None) -> None:
        if self._items_are_pages and (record := record_of(response)):
            self._frontier.apply(Change(judged={record.key: {Judge.PIPELINE: DROPPED}}))


async def _rest_if_huge(response: Response) -> None:
    """Judging, storing and exporting such a page each take a while. Let others in between."""
    if len(response.body) > HUGE_BODY:
        await asyncio.sleep(_REST_SECONDS)


def _fields_of(item: Any) -> dict[str, Any]:
    return dict(item.items()) if isinstance(item, Mapping) else ItemAdapter(item).asdict()
