"""All use of Scrapy's and Twisted's private names. pyproject.toml bounds their versions."""

import asyncio
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from scrapy import Request
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.statscollectors import MemoryStatsCollector

from focused.core.failures import PAUSED, Refused

PROXY_META = ("_auth_proxy", "_scheme_proxy")
"""What Scrapy's proxy middleware notes on a request."""

downloads_given_up = object()
"""A signal: a crawl that is being paused waits no longer for any host."""

_IDLE_SECONDS = 10
_MOST_IDLE_CONNECTIONS = 1000


def has_proxy_from_environment(request: Request) -> bool:
    return bool(request.meta.get("_scheme_proxy"))


def wake_engine(crawler: Crawler) -> None:
    """Have the engine ask the scheduler again. By itself, it would leave an empty one for 5 s."""
    if slot := crawler.engine._slot:
        slot.nextcall.schedule()


async def process_item(crawler: Crawler, item: Any, response: Response) -> bool:
    """Send an item that no callback has just given to the pipelines, unless they are closing."""
    scraper = crawler.engine.scraper
    if scraper.slot is None or scraper.slot.closing:
        return False
    await scraper.start_itemproc_async(item, response=response)
    scraper._check_if_closing()  # Scrapy does that only after a response
    return True


@contextmanager
def not_holding_back(crawler: Crawler, response: Response) -> Iterator[None]:
    """Leave a response out of the 5 MB in callbacks at which Scrapy stops sending requests."""
    slot = crawler.engine.scraper.slot
    assert slot is not None
    slot.max_active_size += len(response.body)
    try:
        yield
    finally:
        slot.max_active_size -= len(response.body)


class Stats(MemoryStatsCollector):
    """Scrapy's statistics, less a check for outdated calls that costs more than they do."""

    __getattribute__ = object.__getattribute__


class HttpHandler(HTTP11DownloadHandler):
    """Scrapy's download handler, with a connection pool fit for a polite crawl of many hosts."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        pool: Any = self._pool
        # Twisted would repeat a dropped request at once, ahead of the host's delay, and keep each
        # host's connection open for four minutes, however many hosts there are.
        pool.retryAutomatically = False
        pool.cachedConnectionTimeout = _IDLE_SECONDS
        self._most_idle = min(_MOST_IDLE_CONNECTIONS, open_files_limit() // 4)
        self._deadlines: set[asyncio.Timeout] = set()
        self._has_given_up = False
        crawler.signals.connect(self._give_up, downloads_given_up)

    async def download_request(self, request: Request) -> Response:
        timeouts = self._pool._timeouts  # one for each idle connection, oldest first
        while len(timeouts) > self._most_idle:
            timeout = timeouts[next(iter(timeouts))]
            close, arguments = timeout.func, timeout.args
            timeout.cancel()
            close(*arguments)
        deadline = asyncio.timeout(0 if self._has_given_up else None)
        self._deadlines.add(deadline)
        try:
            async with deadline:
                return await super().download_request(request)
        except TimeoutError:
            if not deadline.expired():
                raise
            raise Refused(PAUSED, retryable=True, was_asked=False) from None
        finally:
            self._deadlines.remove(deadline)

    def _give_up(self) -> None:
        self._has_given_up = True
        for deadline in self._deadlines:
            deadline.reschedule(0)


def open_files_limit() -> int:
    if sys.platform == "win32":
        return 512  # what `select` can watch there
    import resource

    allowed = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return allowed if allowed > 0 else sys.maxsize
