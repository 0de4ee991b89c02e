"""Lets another process pause a crawl, by putting a file into the job's folder.

Unlike a signal, this works on every system and cannot reach the wrong process.
"""

import asyncio
from pathlib import Path
from typing import Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.utils.asyncio import create_looping_call
from scrapy.utils.defer import deferred_from_coro

from focused.core.components import job_of
from focused.core.scrapy_internals import downloads_given_up
from focused.store.files import PAUSE_FILE

_LOOK_SECONDS = 0.25
_GRACE_SECONDS = 3


class PauseFile:
    """Stops the crawl as one Ctrl-C does, once the file is there.

    Pages that take more than a moment to arrive are given up, and wait for the next run.
    """

    def __init__(self, crawler: Crawler, path: Path) -> None:
        self._crawler, self._path = crawler, path
        self._ticker = create_looping_call(self._look)
        path.unlink(missing_ok=True)  # it was meant for an earlier run

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        store = job_of(crawler).store
        if store.is_shared or not store.name:
            raise NotConfigured
        extension = cls(crawler, Path(store.name, PAUSE_FILE))
        crawler.signals.connect(extension._on_start, signals.spider_opened)
        crawler.signals.connect(extension._on_close, signals.spider_closed)
        return extension

    def _on_start(self) -> None:
        self._ticker.start(_LOOK_SECONDS, now=False)

    def _look(self) -> None:
        if self._path.exists():
            self._ticker.stop()
            deferred_from_coro(self._crawler.engine.close_spider_async(reason="shutdown"))
            send = self._crawler.signals.send_catch_log
            asyncio.get_running_loop().call_later(_GRACE_SECONDS, send, downloads_given_up)

    def _on_close(self) -> None:
        if self._ticker.running:
            self._ticker.stop()
