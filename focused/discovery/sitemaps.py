"""Feeds the frontier from the sitemaps of the seeds' hosts."""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from focused.components import frontier_of
from focused.discovery.sitemap_formats import Sitemap, read_sitemap
from focused.extract import Document, Link, Unreadable
from focused.frontier.frontier import Findings
from focused.job.job import Job
from focused.meta import FINDINGS, KIND, NOT_A_PAGE
from focused.middlewares.robots import RobotsMiddleware
from focused.net.robotstxt import Robots, parse_robots
from focused.net.urls import host_of, origin_of, resolve
from focused.steps import in_parts, pause
from focused.store import LinkKind

FILES_PER_HOST = 25
LINKS_PER_HOST = 100_000
_ORIGINS_AT_ONCE = 16


class Sitemaps:
    def __init__(self, crawler: Crawler, job: Job, callback: Callable[..., Any]) -> None:
        self._crawler, self._job = crawler, job
        self._callback = callback
        self._files: Counter[str] = Counter()
        self._links: Counter[str] = Counter()

    async def first_requests(self) -> list[Request]:
        origins = list(dict.fromkeys(map(origin_of, self._job.seeds)))
        urls = []
        for start in range(0, len(origins), _ORIGINS_AT_ONCE):
            batch = origins[start : start + _ORIGINS_AT_ONCE]
            for found in await asyncio.gather(*map(self._sitemaps_of, batch)):
                urls += found
        return self._requests(urls)

    async def read(self, response: Response) -> list[Request]:
        """Rate a sitemap's pages into the findings, and ask for the sitemaps that it lists."""
        frontier = frontier_of(self._crawler)
        if (turn := frontier.turn_of(response.request)) is None:
            return []
        url = turn.entry.url
        try:
            if url == f"{origin_of(url)}/robots.txt":
                sitemap = Sitemap(sitemaps=_named_in(parse_robots(response.body, ""), url))
            else:
                sitemap = await asyncio.to_thread(read_sitemap, response.body, url)
        except Unreadable as error:
            response.meta[FINDINGS] = Findings(unreadable=str(error))
            return []

        pages = sitemap.pages[: LINKS_PER_HOST - self._links[turn.host]]
        self._links[turn.host] += len(pages)
        response.meta[FINDINGS] = findings = Findings()
        requests = self._requests(sitemap.sitemaps)
        left_out = len(sitemap.pages) - len(pages) + len(sitemap.sitemaps) - len(requests)
        findings.change.refused_links["beyond the limits for sitemaps"] += left_out
        for part in in_parts(pages):
            links = [Link(page) for page in part]
            listing = frontier.topic.assess(
                Document(url, links=links, content_type="application/xml")
            )
            await frontier.survey(turn, listing, findings)
            await pause()
        return requests

    async def _sitemaps_of(self, origin: str) -> list[str]:
        url = f"{origin}/robots.txt"
        middleware = self._crawler.get_downloader_middleware(RobotsMiddleware)
        robots = await middleware.rules_for(url) if middleware else None
        if isinstance(robots, Robots):
            return _named_in(robots, url)
        return [url, *_named_in(Robots(), url)]  # robots.txt is read later, as a list of sitemaps

    def _requests(self, urls: Iterable[str]) -> list[Request]:
        requests, scope = [], self._job.scope()
        for url in urls:
            host = host_of(url)
            if scope.has_host(host) and self._files[host] < FILES_PER_HOST:
                self._files[host] += 1
                meta = {NOT_A_PAGE: True, KIND: LinkKind.SITEMAP, "verbatim_url": True}
                requests.append(Request(url, self._callback, meta=meta))
        return requests


def _named_in(robots: Robots, url: str) -> list[str]:
    named = (resolve(sitemap, url) for sitemap in robots.sitemaps or ["/sitemap.xml"])
    return [sitemap for sitemap in named if sitemap]
