"""Keeps a signed-in crawl from logging out, deleting or voting in the user's name."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler

from focused.core.components import job_of
from focused.core.failures import Refused
from focused.core.meta import TURN
from focused.inputs.credentials import SignIn, read_sign_ins
from focused.net.actions import acts
from focused.net.urls import resolve

ACTS = "would act in your name, as log out or delete do (a seed is fetched all the same)"


class ActionMiddleware:
    """It sees every request with its headers, and refuses one before it costs the host's delay."""

    def __init__(self, sign_ins: list[SignIn], sends_cookies: bool, named_urls: list[str]) -> None:
        self._sign_ins = sign_ins
        # A site that knows the user may set a cookie that its other hosts accept too.
        self._cookies_sign_in = sends_cookies or bool(sign_ins)
        self._named_urls = set(named_urls)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        settings = crawler.settings
        sends_cookies = "cookie" in map(str.lower, settings.getdict("DEFAULT_REQUEST_HEADERS"))
        sign_ins = read_sign_ins(settings.get("FOCUSED_CREDENTIALS"))
        return cls(sign_ins, sends_cookies, job_of(crawler).named_urls)

    def process_request(self, request: Request) -> None:
        url = resolve(request.url)
        if url and self.is_signed_in(request, url) and url not in self._named_urls:
            turn = request.meta.get(TURN)
            if acts(url, turn.entry.anchor if turn else ""):
                raise Refused(ACTS, retryable=True, was_asked=False)

    def is_signed_in(self, request: Request, url: str) -> bool:
        """Whether a site may take this request for the user's own."""
        return (
            "Authorization" in request.headers
            or (self._cookies_sign_in and "Cookie" in request.headers)
            or any(sign_in.covers(url) for sign_in in self._sign_ins)
        )
