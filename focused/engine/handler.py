"""Scrapy's HTTP download handler, with a connection pool fit for a polite crawl of many hosts."""

from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.crawler import Crawler

_IDLE_SECONDS = 10


class HttpHandler(HTTP11DownloadHandler):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        # Scrapy has no settings for these two. Twisted would repeat a dropped request at once,
        # ahead of the host's delay, and keep each host's connection open for four minutes.
        self._pool.retryAutomatically = False
        self._pool.cachedConnectionTimeout = _IDLE_SECONDS
