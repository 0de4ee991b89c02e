"""Run a spider in this process, and raise what went wrong."""

import gc
import sys
from collections.abc import Mapping
from typing import Any

# Scrapy inspects the whole stack as it imports this, which is slow from within other imports.
import scrapy.core.downloader.handlers.http11  # noqa: F401
from scrapy import Spider
from scrapy.crawler import AsyncCrawlerProcess, Crawler
from scrapy.settings import Settings

from focused.core.components import close_job, console_of, outcome_of
from focused.core.configuration import check_settings
from focused.core.console import quieten_scrapy, wants_scrapys_log
from focused.errors import WrongCall
from focused.spiders.focused import FocusedSpider
from focused.utils.memory import release_large_blocks_at_once

_OPEN_FILES = 10_000
_THREAD_SECONDS = 0.0005
"""While a thread reads a large page, the reactor waits this long after each call to the system."""


def run_spider(settings: Settings, spider: type[Spider], arguments: Mapping[str, Any]) -> Crawler:
    """Return when the crawl has ended. Twisted's reactor can run only once in a process."""
    check_settings(settings, issubclass(spider, FocusedSpider))
    if not wants_scrapys_log(settings):
        quieten_scrapy()
    _allow_many_connections()
    try:
        process = AsyncCrawlerProcess(settings)
    except OSError as error:
        raise WrongCall(f"cannot write the log: {error}") from None
    _collect_garbage_less_often()
    release_large_blocks_at_once()
    sys.setswitchinterval(_THREAD_SECONDS)
    crawler = process.create_crawler(spider)
    crawl = process.crawl(crawler, **arguments)
    process.start()

    console_of(crawler).clear()
    close_job(crawler)  # a second Ctrl-C leaves this undone
    if crawl.done() and not crawl.cancelled() and (failure := crawl.exception()):
        raise failure
    if failure := outcome_of(crawler).error:
        raise failure
    return crawler


def _collect_garbage_less_often() -> None:
    """At Python's usual pace, the collector would go through the crawl's caches again and again."""
    gc.freeze()
    gc.set_threshold(100_000, 10, 10)


def _allow_many_connections() -> None:
    """Each host that was asked lately holds a socket, and macOS starts with room for 256."""
    if sys.platform != "win32":
        import resource

        allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= allowed < _OPEN_FILES:
            wanted = _OPEN_FILES if most < 0 else min(most, _OPEN_FILES)
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, most))
