"""What a site's own files reserve from text mining and AI use: robots.txt and tdmrep.json."""

import asyncio
import time
from dataclasses import dataclass, field

from cachetools import LRUCache
from scrapy import Request
from scrapy.crawler import Crawler

from focused.core.components import executor_of, frontier_of, job_of
from focused.core.meta import NOT_A_PAGE
from focused.extract import Document
from focused.middlewares.robots import CACHE_SECONDS, RobotsMiddleware
from focused.net.robotstxt import MAX_BYTES, Robots, TdmFile
from focused.net.urls import host_of, origin_of
from focused.store import Change
from focused.store.sources import Sources

_TDM_FILE = "/.well-known/tdmrep.json"
_CACHED_ORIGINS = 10_000
_TIMEOUT = 10.0


@dataclass
class _Site:
    file: TdmFile | None = None
    read_at: float = 0.0
    states_rights: bool = False
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    freed: set[str] = field(default_factory=set)
    """The URLs of pages that say `tdm-reservation: 0`, which the file cannot overrule."""


class SiteReservations:
    """Few sites have a tdmrep.json, and asking costs each a request.

    So a site is asked when it gives a relevant page, if it states rights in some other way or the
    user has given `reserved`. Its earlier pages are then revised.
    With `reserved=skip` it is asked at its first page, before any text is stored.
    """

    def __init__(self, crawler: Crawler) -> None:
        self._crawler, self._executor = crawler, executor_of(crawler)
        job = job_of(crawler)
        self._store, self._asks_at_once = job.store, job.options.reserved == "skip"
        self._asks_every_site = "reserved" in job.arguments
        self._sites: LRUCache[str, _Site] = LRUCache(_CACHED_ORIGINS)

    async def add_to(self, document: Document, url: str, *, is_relevant: bool) -> None:
        """Add the site's reservations to a page's own. Call it within the page's turn."""
        origin = origin_of(url)
        if (site := self._sites.get(origin)) is None:
            site = self._sites[origin] = _Site()
        own = document.reservations.get("tdm")
        if own is False:
            site.freed.add(url)
        middleware = self._crawler.get_downloader_middleware(RobotsMiddleware)
        robots = await middleware.rules_for(url) if middleware else None
        signals = robots.reservations(url) if isinstance(robots, Robots) else {}
        site.states_rights |= bool(document.reservations or getattr(robots, "signals", None))
        is_worth_asking = is_relevant and (site.states_rights or self._asks_every_site)
        async with site.lock:
            if site.file is None:
                stored = await self._executor.call(self._store.site_files.get, origin + _TDM_FILE)
                body, site.read_at = stored or (b"", 0.0)
                site.file = TdmFile(body)
            is_due = time.time() - site.read_at > CACHE_SECONDS
            if is_due and own is None and (is_worth_asking or self._asks_at_once):
                await self._read(origin, site)
        document.reservations = signals | site.file.reservations(url) | document.reservations

    async def _read(self, origin: str, site: _Site) -> None:
        url, site.read_at = origin + _TDM_FILE, time.time()
        if (body := await self._download(url)) is None:
            return
        file = site.file = TdmFile(body)
        if file.reserves_any:
            sources = Sources(self._store.database)
            pages = await self._executor.call(sources.pages_at, host_of(url))
            revised = {
                key: {"reserved": True}
                for key, page in pages
                if origin_of(page) == origin and page not in site.freed
                if file.reservations(page).get("tdm")
            }
            frontier_of(self._crawler).apply(Change(revised=revised))
        await self._executor.call(self._store.site_files.put, url, body, site.read_at)

    async def _download(self, url: str) -> bytes | None:
        """Return the file, no bytes if there is none, or None if the next run should ask again."""
        meta = {NOT_A_PAGE: True, "download_timeout": _TIMEOUT, "download_maxsize": MAX_BYTES}
        request = Request(url, headers={"Accept": "application/json"}, meta=meta)
        try:
            response = await self._crawler.engine.download_async(request)
        except Exception:
            return None
        if response.status >= 500 or response.status == 429:
            return None
        return response.body if response.status == 200 else b""
