"""All use of Scrapy's and Twisted's private names. pyproject.toml bounds their versions."""

from scrapy import Request
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.crawler import Crawler

PROXY_META = ("_auth_proxy", "_scheme_proxy")
"""What Scrapy's proxy middleware notes on a request."""

_IDLE_SECONDS = 10


def has_proxy_from_environment(request: Request) -> bool:
    return bool(request.meta.get("_scheme_proxy"))


class HttpHandler(HTTP11DownloadHandler):
    """Scrapy's download handler, with a connection pool fit for a polite crawl of many hosts."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        # Twisted would repeat a dropped request at once, ahead of the host's delay, and keep each
        # host's connection open for four minutes.
        self._pool.retryAutomatically = False
        self._pool.cachedConnectionTimeout = _IDLE_SECONDS
