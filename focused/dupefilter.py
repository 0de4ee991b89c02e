"""The closed dictionary: no URL enters the frontier twice, however it is spelt."""

from typing import Self

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.dupefilters import BaseDupeFilter

from focused.engine.run import Run
from focused.net.urls import hash_of, key_of, resolve
from focused.store import State


def key_of_request(request: Request) -> int:
    url = resolve(request.url) or request.url
    if request.method == "GET" and not request.body:
        return key_of(url)
    return hash_of(f"{request.method} {key_of(url)} {request.body!r}")


class ClosedDictionary(BaseDupeFilter):
    """Its memory is the job's table of links, so it is never out of step with the frontier."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._run = Run.of(crawler)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def request_seen(self, request: Request) -> bool:
        if not self._run.has_started:
            return False
        key, job = key_of_request(request), self._run.job
        entry = job.frontier.entries.peek(key)
        # A shared store is not asked from the reactor; its unique key turns the request away.
        if entry is None and not job.store.is_shared:
            entry = job.frontier.entries.get([key]).get(key)
        return entry is not None and entry.state is not State.NEW

    def log(self, request: Request, spider: Spider) -> None:
        self._crawler.stats.inc_value("dupefilter/filtered")
