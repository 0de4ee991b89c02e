"""Redirects, by status or by meta refresh, with their targets resolved as a browser does it."""

from scrapy import Request, Spider
from scrapy.downloadermiddlewares import redirect
from scrapy.http import Response

from focused.engine.failures import Refused
from focused.engine.reading import document_of
from focused.engine.ticket import NOT_A_PAGE
from focused.pages import Unreadable
from focused.pages.urls import key_of, resolve

_REDIRECTS = (301, 302, 303, 307, 308)
_MOST_VISITS = 3  # a page may set a cookie and send us to itself, but not for ever


class RedirectMiddleware(redirect.RedirectMiddleware):
    def process_response(
        self, request: Request, response: Response, spider: Spider | None = None
    ) -> Request | Response:
        location = response.headers.get("Location")
        if (
            response.status not in _REDIRECTS
            or location is None
            or request.meta.get("dont_redirect")
        ):
            return response
        url = resolve(_escaped(location), request.url)
        if url is None:
            raise Refused("redirect to a URL that is not http or https")
        return follow(request, url, response.status, self.max_redirect_times)

    def handle_referer(self, request: Request, response: Response) -> None:
        """The crawler sends no Referer."""


class MetaRefreshMiddleware(redirect.MetaRefreshMiddleware):
    """Scrapy's own searches each page's source a second time."""

    async def process_response(self, request: Request, response: Response) -> Request | Response:  # type: ignore[override]
        if (
            response.status != 200
            or request.meta.get(NOT_A_PAGE)
            or response.body.startswith(b"%PDF")
        ):
            return response
        try:
            document = await document_of(response)
        except Unreadable:
            return response
        if document.refresh and key_of(document.refresh) != key_of(document.url):
            return follow(request, document.refresh, "meta refresh", self.max_redirect_times)
        return response

    def handle_referer(self, request: Request, response: Response) -> None:
        """The crawler sends no Referer."""


def follow(request: Request, url: str, reason: int | str, most_redirects: int) -> Request:
    way = [*request.meta.get("redirect_urls", ()), request.url]
    if len(way) > most_redirects or way.count(url) >= _MOST_VISITS:
        raise Refused("redirect loop")
    meta = {
        **request.meta,
        "redirect_urls": way,
        "redirect_times": len(way),
        "redirect_reasons": [*request.meta.get("redirect_reasons", ()), reason],
        "verbatim_url": True,
    }
    meta.pop("download_slot", None)  # another host has a delay of its own
    redirected = request.replace(url=url, meta=meta)
    for name in ("Authorization", "Cookie", "Proxy-Authorization"):
        redirected.headers.pop(name, None)
    return redirected


def _escaped(location: bytes) -> str:
    """Bytes that are not UTF-8 go back to the server as they came."""
    try:
        return location.decode()
    except UnicodeDecodeError:
        return "".join(chr(byte) if byte < 128 else f"%{byte:02X}" for byte in location)
