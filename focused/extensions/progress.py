"""Tells the user what the crawl is doing: at its start, as it goes, and at its end."""

import time
from collections import deque
from typing import Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.utils.asyncio import create_looping_call

from focused.console import logger
from focused.engine.run import Run, job_started
from focused.errors import FocusedError
from focused.job import summary
from focused.messages import plural

_TICK_SECONDS = 0.25
_LOG_SECONDS = 10
_RATE_TICKS = 40


class Progress:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._run = Run.of(crawler)
        self._console = self._run.console
        self._ticker = create_looping_call(self._tick)
        self._recent: deque[tuple[float, int]] = deque(maxlen=_RATE_TICKS)
        self._logged_at = time.monotonic()
        crawler.signals.connect(self._on_start, job_started)
        crawler.signals.connect(self._on_close, signals.spider_closed)
        crawler.signals.connect(self._on_stop, signals.engine_stopped)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def _on_start(self) -> None:
        if self._run.error is None:
            for line in summary.opening(self._run.job):
                self._console.say(line)
            self._ticker.start(_TICK_SECONDS)

    def _tick(self) -> None:
        counts, now = self._run.job.store.counts, time.monotonic()
        pages = counts["pages"]
        self._recent.append((now, pages))
        then, pages_then = self._recent[0]
        status = (
            f"{plural(pages, 'page')}, {counts['relevant'] / (pages or 1):.0%} relevant, "
            f"{counts['waiting']:,} in the frontier, "
            f"{(pages - pages_then) / max(now - then, _TICK_SECONDS):.1f} pages/s"
        )
        if self._console.is_live:
            self._console.show_status(status)
        elif now - self._logged_at >= _LOG_SECONDS:
            self._logged_at = now
            logger.info("%s", status)

    async def _on_close(self, reason: str) -> None:
        if self._ticker.running:
            self._ticker.stop()
        self._console.clear()
        run, job = self._run, self._run.job
        if run.error or not run.has_started:
            return
        try:
            lines = await run.call(summary.closing, job, reason)
            await run.call(job.store.set_fact, "stop_reason", reason)
            failed_seeds = await run.call(summary.failed_seeds, job)
        except FocusedError:
            return
        for name in ("pages", "relevant", "waiting"):
            self._crawler.stats.set_value(f"focused/{name}", job.store.counts[name])
        if not job.store.counts["pages"] and reason != "shutdown":
            causes = "\n".join(failed_seeds) or f"  {lines[-1]}"
            run.error = FocusedError(f"no page could be fetched\n{causes}")
            return
        for line in [
            *lines,
            *(["Seeds that gave no page:", *failed_seeds] if failed_seeds else []),
        ]:
            self._console.say(line)

    def _on_stop(self) -> None:
        for note in self._run.closing_notes if self._run.error is None else ():
            self._console.say(note)
