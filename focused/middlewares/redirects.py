"""Redirects, by status or by meta refresh, with their targets resolved as a browser does it."""

from typing import ClassVar, Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from focused.engine.failures import Refused
from focused.engine.reading import document_of
from focused.engine.ticket import NOT_A_PAGE
from focused.extract import Unreadable
from focused.extract.formats import is_pdf
from focused.net.urls import key_of, resolve

_REDIRECTS = (301, 302, 303, 307, 308)
_MOST_VISITS = 3  # a page may set a cookie and send us to itself, but not for ever


class Following:
    """A middleware that sends a request on to another URL."""

    switch: ClassVar[str]

    def __init__(self, most_redirects: int) -> None:
        self._most_redirects = most_redirects

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not crawler.settings.getbool(cls.switch):
            raise NotConfigured
        return cls(crawler.settings.getint("REDIRECT_MAX_TIMES"))

    def _follow(self, request: Request, url: str) -> Request:
        way = [*request.meta.get("redirect_urls", ()), request.url]
        if len(way) > self._most_redirects or way.count(url) >= _MOST_VISITS:
            raise Refused("redirect loop")
        meta = {**request.meta, "redirect_urls": way, "redirect_times": len(way)}
        meta["verbatim_url"] = True
        meta.pop("download_slot", None)  # another host has a delay of its own
        redirected = request.replace(url=url, meta=meta)
        for name in ("Authorization", "Cookie", "Proxy-Authorization"):
            redirected.headers.pop(name, None)
        return redirected


class RedirectMiddleware(Following):
    switch = "REDIRECT_ENABLED"

    def process_response(self, request: Request, response: Response) -> Request | Response:
        if response.status not in _REDIRECTS or request.meta.get("dont_redirect"):
            return response
        if (location := response.headers.get("Location")) is None:
            return response
        if (url := resolve(_escaped(location), request.url)) is None:
            raise Refused("redirect to a URL that is not http or https")
        return self._follow(request, url)


class MetaRefreshMiddleware(Following):
    """Scrapy's own would search each page's source a second time."""

    switch = "METAREFRESH_ENABLED"

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        if response.status != 200 or request.meta.get(NOT_A_PAGE) or is_pdf(response.body):
            return response
        try:
            document = await document_of(response)
        except Unreadable:
            return response
        if document.refresh and key_of(document.refresh) != key_of(document.url):
            return self._follow(request, document.refresh)
        return response


def _escaped(location: bytes) -> str:
    """Bytes that are not UTF-8 go back to the server as they came."""
    try:
        return location.decode()
    except UnicodeDecodeError:
        return "".join(chr(byte) if byte < 128 else f"%{byte:02X}" for byte in location)
