"""Stops a download as soon as its headers show that it is no page."""

from typing import Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import StopDownload
from scrapy.http import Headers, Response

from focused.extract.formats import may_be_page
from focused.failures import Refused
from focused.meta import NOT_A_PAGE

_WORTH_HANGING_UP = 100_000  # for less, a new connection costs more than the rest of the body


class ContentMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        crawler.signals.connect(self._on_headers, signals.headers_received)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_response(self, request: Request, response: Response) -> Response:
        is_unwanted = (
            _is_unwanted(response.headers, request) and "download_stopped" in response.flags
        )
        if is_unwanted and 200 <= response.status < 300:
            raise Refused("not text")
        return response

    def _on_headers(self, headers: Headers, body_length: object, request: Request) -> None:
        is_short = isinstance(body_length, int) and body_length < _WORTH_HANGING_UP
        if not is_short and _is_unwanted(headers, request):
            raise StopDownload(fail=False)


def _is_unwanted(headers: Headers, request: Request) -> bool:
    content_type = (headers.get("Content-Type") or b"").decode("latin-1")
    return not request.meta.get(NOT_A_PAGE) and not may_be_page(content_type)
