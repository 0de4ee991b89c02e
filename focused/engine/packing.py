"""Waiting requests are rows. What a request holds beyond its URL is packed into one column."""

import logging
import pickle
from typing import Any

from scrapy import Request, Spider
from scrapy.utils.request import request_from_dict

from focused.engine.ticket import FOUND_ON, STAMP, TICKET, Ticket
from focused.store import Entry

logger = logging.getLogger(__name__)

_PLAIN = Request("data:,").to_dict()
# The row has these, or the downloader sets them anew on each try.
_NOT_PACKED = {
    *(TICKET, FOUND_ON, STAMP, "verbatim_url", "depth", "is_start_request", "retry_times"),
    *("redirect_times", "redirect_ttl", "download_latency", "_auth_proxy", "_scheme_proxy"),
}
_SET_ON_THE_WAY = {
    *(b"Accept", b"Accept-Encoding", b"Accept-Language", b"User-Agent", b"If-None-Match"),
    *(b"If-Modified-Since", b"Authorization", b"Proxy-Authorization", b"Cookie"),
}


class Packer:
    def __init__(self, spider: Spider) -> None:
        self._spider = spider
        self._unpackable: dict[int, Request] = {}

    def pack(self, request: Request, entry: Entry, url: str) -> None:
        """Set `entry.request`. For a plain GET of `url` that is None."""
        ticket: Ticket | None = request.meta.get(TICKET)
        if ticket:
            request = _as_it_was_scheduled(request, ticket)
        entry.request = None
        try:
            fields = request.to_dict(spider=self._spider)
            fields["meta"] = {k: v for k, v in request.meta.items() if k not in _NOT_PACKED}
            usual = {**_PLAIN, "url": url, "priority": request.priority}
            usual["dont_filter"] = request.dont_filter
            if extras := {k: v for k, v in fields.items() if v != usual.get(k)}:
                entry.request = pickle.dumps(extras, protocol=4)
        except (ValueError, TypeError, AttributeError, pickle.PicklingError) as error:
            if not self._unpackable:
                logger.warning(
                    "%s is held in memory, and would not resume whole: %s", request, error
                )
            self._unpackable[entry.key] = request

    def unpack(self, entry: Entry) -> Request:
        if held := self._unpackable.pop(entry.key, None):
            request = held.copy()
        else:
            extras: dict[str, Any] = pickle.loads(entry.request) if entry.request else {}
            # The URL is a browser's already, and is fetched as it was linked.
            meta = {"verbatim_url": "url" not in extras, **extras.get("meta", {})}
            request = request_from_dict(
                {"url": entry.url, **extras, "meta": meta}, spider=self._spider
            )
        request.priority = entry.priority + entry.offset
        request.meta.pop(FOUND_ON, None)
        request.meta["depth"] = entry.depth
        if entry.retries:
            request.meta["retry_times"] = entry.retries
        if entry.redirects:
            request.meta["redirect_times"] = entry.redirects
        else:
            request.meta.pop("redirect_urls", None)
            request.meta.pop("redirect_reasons", None)
        return request


def _as_it_was_scheduled(request: Request, ticket: Ticket) -> Request:
    """Undo what the way to the server added to a request that comes back: secrets above all."""
    request = request.copy()
    if request.errback == ticket.on_failure:
        request.errback = ticket.errback
    for name in _SET_ON_THE_WAY - ticket.own_headers:
        request.headers.pop(name, None)
    if request.meta.get("download_slot") == ticket.host:
        del request.meta["download_slot"]
    if request.meta.get("_scheme_proxy"):
        request.meta.pop("proxy", None)
    if ticket.entry.request is None:
        request.meta.pop("download_timeout", None)
        request.meta.pop("handle_httpstatus_list", None)
    return request
