"""Feeds the frontier from the sitemaps of the seeds' hosts."""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any

from scrapy import Request
from scrapy.http import Response

from focused.discovery.sitemap_formats import Sitemap, read_sitemap
from focused.engine.failures import Refused
from focused.engine.run import Run
from focused.engine.ticket import NOT_A_PAGE, Ticket
from focused.extract import Document, Link, Unreadable
from focused.frontier.frontier import Findings
from focused.middlewares.robots import RobotsMiddleware
from focused.net.robotstxt import Robots, parse_robots
from focused.net.urls import host_of, origin_of, resolve
from focused.steps import in_parts, pause
from focused.store import Change
from focused.store.entry import REDIRECT_OFFSET

FILES_PER_HOST = 25
LINKS_PER_HOST = 100_000
_ORIGINS_AT_ONCE = 16


class Sitemaps:
    def __init__(self, run: Run, callback: Callable[..., Any]) -> None:
        self._run = run
        self._callback = callback
        self._files: Counter[str] = Counter()
        self._links: Counter[str] = Counter()

    async def first_requests(self) -> list[Request]:
        origins = list(dict.fromkeys(map(origin_of, self._run.job.seeds)))
        urls = []
        for start in range(0, len(origins), _ORIGINS_AT_ONCE):
            batch = origins[start : start + _ORIGINS_AT_ONCE]
            for found in await asyncio.gather(*map(self._sitemaps_of, batch)):
                urls += found
        return self._requests(urls)

    async def read(self, response: Response, ticket: Ticket) -> list[Request]:
        """Rate a sitemap's pages into the ticket's findings, and ask for the sitemaps it lists."""
        url, run = ticket.entry.url, self._run
        try:
            if url == f"{origin_of(url)}/robots.txt":
                sitemap = Sitemap(sitemaps=_named_in(parse_robots(response.body, ""), url))
            else:
                sitemap = await asyncio.to_thread(read_sitemap, response.body, url)
        except Unreadable as error:
            ticket.refusal = Refused(str(error))
            return []

        pages = sitemap.pages[: LINKS_PER_HOST - self._links[ticket.host]]
        self._links[ticket.host] += len(pages)
        ticket.findings = findings = Findings(Change(), {})
        requests = self._requests(sitemap.sitemaps)
        left_out = len(sitemap.pages) - len(pages) + len(sitemap.sitemaps) - len(requests)
        findings.change.refused_links["beyond the limits for sitemaps"] += left_out
        for part in in_parts(pages):
            links = [Link(page) for page in part]
            listing = run.job.topic.assess(
                Document(url, links=links, content_type="application/xml")
            )
            await run.call_in_steps(run.job.frontier.survey(ticket.entry, listing, findings))
            await pause()
        return requests

    async def _sitemaps_of(self, origin: str) -> list[str]:
        url = f"{origin}/robots.txt"
        middleware = self._run.crawler.get_downloader_middleware(RobotsMiddleware)
        robots = await middleware.rules_for(url) if middleware else None
        if isinstance(robots, Robots):
            return _named_in(robots, url)
        return [url, *_named_in(Robots(), url)]  # robots.txt is read later, as a list of sitemaps

    def _requests(self, urls: Iterable[str]) -> list[Request]:
        requests = []
        for url in urls:
            host = host_of(url)
            if self._run.job.scope.has_host(host) and self._files[host] < FILES_PER_HOST:
                self._files[host] += 1
                meta = {NOT_A_PAGE: True, "verbatim_url": True}
                requests.append(Request(url, self._callback, meta=meta, priority=REDIRECT_OFFSET))
        return requests


def _named_in(robots: Robots, url: str) -> list[str]:
    named = (resolve(sitemap, url) for sitemap in robots.sitemaps or ["/sitemap.xml"])
    return [sitemap for sitemap in named if sitemap]
