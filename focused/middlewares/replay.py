"""Answers a request with a response that the crawl already has, so that no host is asked twice."""

from scrapy import Request
from scrapy.http import Response

from focused.meta import EXAMPLE, TURN


class ReplayMiddleware:
    """An example is fetched to read the topic, and may then come up as a seed or as a link."""

    def __init__(self) -> None:
        self._responses: dict[str, Response] = {}

    def process_request(self, request: Request) -> Response | None:
        if TURN not in request.meta or (response := self._responses.pop(request.url, None)) is None:
            return None
        if response.url == request.url:
            return response.replace(request=None)
        self._responses[response.url] = response
        return Response(request.url, status=302, headers={"Location": response.url})

    def process_response(self, request: Request, response: Response) -> Response:
        if request.meta.get(EXAMPLE):
            self._responses[request.meta.get("redirect_urls", [request.url])[0]] = response
        return response
