"""Requests as rows of the frontier, and back. A row may come from someone else's job."""

import inspect
import logging
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

from scrapy import Request, Spider
from scrapy.spidermiddlewares.referer import ReferrerPolicy

from focused.core.meta import FINDINGS, FOUND_ON, KIND, PAGE, TURN
from focused.core.scrapy_internals import PROXY_META, has_proxy_from_environment
from focused.store import Entry, Turn
from focused.store.codec import decode, encode
from focused.utils.plugins import imported

logger = logging.getLogger(__name__)

OWN_ERRBACK = "_focused_own_errback"
"""The key of `Request.meta` for the errback that the scheduler's has replaced."""

_OWN_HEADERS = "_focused_own_headers"
_PLAIN = Request("data:,").to_dict()
# The row has these, or they are set anew on each try.
_UNSTORED_META = {
    *(TURN, PAGE, FINDINGS, FOUND_ON, KIND, OWN_ERRBACK, _OWN_HEADERS, *PROXY_META),
    *("verbatim_url", "depth", "is_start_request", "retry_times"),
    *("redirect_times", "redirect_ttl", "download_latency"),
}
_MIDDLEWARE_HEADERS = {
    *(b"Accept", b"Accept-Encoding", b"Accept-Language", b"User-Agent", b"If-None-Match"),
    *(b"If-Modified-Since", b"Authorization", b"Proxy-Authorization", b"Cookie"),
}
# These say where and how a request is sent, so they could take it past the guards.
_SENDING_FIELDS = ("url", "method", "body", "headers", "cookies", "_class")
_SENDING_META = ("proxy", "bindaddress", "download_slot", "dont_obey_robotstxt")
_CALLBACKS = ("callback", "errback")
_NOT_KEPT = (
    "The request for %s holds what a job cannot keep: %s. This run has it, and a resumed one will "
    "not. Use plain data, items or dataclasses, and methods of the spider as callbacks."
)
_NOT_RESTORED = (
    "The request for %s is made without %s: a job brings back only plain data, the spider's "
    "methods, and the items and dataclasses that the spider's module imports."
)
_NOT_TRUSTED = (
    "The request for %s is made without the %s that the job has stored, since a job may be "
    "someone else's. If you need that, set it in a downloader middleware."
)


class RequestSerializer:
    def __init__(self, spider: Spider, errback: Callable[..., Any], *, is_guarded: bool) -> None:
        """`errback` replaces that of each request that is loaded.

        A row of a guarded crawl is always sent as a plain GET. Another spider's may be a form.
        """
        self._is_guarded = is_guarded
        self._spider = spider
        self._errback = errback
        self._held: dict[int, Request] = {}  # those whose rows lack something, by key
        self._reported: set[str] = set()

    def dump(self, request: Request, entry: Entry, url: str) -> None:
        """Set `entry.request`, which is None for a plain GET of `url`."""
        if turn := request.meta.get(TURN):
            request = self._as_scheduled(request, turn)
        entry.request, entry.retries = None, request.meta.get("retry_times", 0)
        extras, lost = self._extras_of(request, url)
        if extras:
            try:
                entry.request, types = encode(extras)
                lost += types
            except ValueError:
                lost.append("data that contains itself")
        if lost or (self._is_guarded and _take_sending(extras)):
            self._held[entry.key] = request
            self._warn(_NOT_KEPT, entry.url, lost)

    def load(self, turn: Turn) -> Request:
        """Return the request that fetches a turn's entry."""
        entry = turn.entry
        held = self._held.pop(entry.key, None)
        request = held.copy() if held else self._stored_request(entry)
        meta = request.meta
        meta.pop(FOUND_ON, None)
        meta |= {TURN: turn, OWN_ERRBACK: request.errback, _OWN_HEADERS: {*request.headers}}
        meta["depth"] = entry.depth
        if entry.retries:
            meta["retry_times"] = entry.retries
        if entry.redirects:
            meta["redirect_times"] = entry.redirects
        else:
            meta.pop("redirect_urls", None)
            meta.pop("redirect_reasons", None)
        request.priority, request.errback = entry.rank, self._errback
        return request

    def _extras_of(self, request: Request, url: str) -> tuple[dict[str, Any], list[str]]:
        """Return how a request differs from a plain GET, and the callbacks that have no name."""
        lost = []
        try:
            fields = request.to_dict(spider=self._spider)
        except ValueError:
            lost.append("a callback or errback that is no method of the spider")
            fields = request.replace(callback=None, errback=None).to_dict()
            for role in _CALLBACKS:
                if getattr(method := getattr(request, role), "__self__", None) is self._spider:
                    fields[role] = method.__name__
        fields["meta"] = {k: v for k, v in request.meta.items() if k not in _UNSTORED_META}
        usual = {**_PLAIN, "url": url, "priority": request.priority}
        usual["dont_filter"] = request.dont_filter
        return {k: v for k, v in fields.items() if v != usual.get(k)}, lost

    def _stored_request(self, entry: Entry) -> Request:
        if entry.request:
            extras, lost = decode(entry.request)
            with suppress(TypeError, ValueError, AttributeError):
                if self._is_guarded:
                    self._warn(_NOT_TRUSTED, entry.url, _take_sending(extras))
                request = self._request_of(entry.url, extras, lost)
                self._warn(_NOT_RESTORED, entry.url, lost)
                return request
            self._warn(_NOT_RESTORED, entry.url, ["damaged data"])
        return Request(entry.url, meta={"verbatim_url": True})

    def _request_of(self, url: str, extras: dict[str, Any], lost: set[str]) -> Request:
        """Do what Scrapy's `request_from_dict` does, but import nothing. Add to what is `lost`."""
        meta = {k: v for k, v in extras.get("meta", {}).items() if k not in _UNSTORED_META}
        # The URL is escaped as a browser does it, and is fetched as it was linked.
        meta["verbatim_url"] = "url" not in extras
        policy = str(meta.get("referrer_policy"))  # Scrapy would import it and call it
        if "." in policy and not _subclass(policy, ReferrerPolicy):
            lost.add(str(meta.pop("referrer_policy")))
        kind = _subclass(extras["_class"], Request) if "_class" in extras else Request
        if kind is None:
            lost.add(extras["_class"])
            kind = Request
        for role in _CALLBACKS:
            if name := extras.get(role):
                extras[role] = self._method(name)
                lost.update([] if extras[role] else [f"the {role} {name}"])
        known = {name: value for name, value in extras.items() if name in kind.attributes}
        request: Request = kind(**{"url": url, **known, "meta": meta})
        return request

    def _method(self, name: str) -> Callable[..., Any] | None:
        """Return a method that the spider's author wrote, which leaves out `__init__` and `log`."""
        is_inherited = hasattr(Spider, name) and name not in ("parse", "_parse")
        found = inspect.getattr_static(self._spider, name, None)
        is_method = inspect.isroutine(found) and not is_inherited and not name.endswith("__")
        return getattr(self._spider, name) if is_method else None

    def _warn(self, message: str, url: str, lost: Iterable[str]) -> None:
        if new := {*lost} - self._reported:
            self._reported |= new
            logger.warning(message, url, ", ".join(map(repr, sorted(new))))

    def _as_scheduled(self, request: Request, turn: Turn) -> Request:
        """Undo what the middlewares added to a request that comes back, secrets above all."""
        request = request.copy()
        if request.errback == self._errback:
            request.errback = request.meta[OWN_ERRBACK]
        for name in _MIDDLEWARE_HEADERS - request.meta[_OWN_HEADERS]:
            request.headers.pop(name, None)
        if request.meta.get("download_slot") == turn.host:
            del request.meta["download_slot"]
        if has_proxy_from_environment(request):
            request.meta.pop("proxy", None)
        if turn.entry.request is None:
            for name in ("download_timeout", "handle_httpstatus_list", "dont_cache"):
                request.meta.pop(name, None)
        return request


def _take_sending(extras: dict[str, Any]) -> list[str]:
    """Remove all that says how a request is sent, and return its names."""
    parts = ((extras, _SENDING_FIELDS), (extras.get("meta", {}), _SENDING_META))
    return [name for part, names in parts for name in names if part.pop(name, None) is not None]


def _subclass(path: str, base: type) -> Any:
    """Return the subclass of `base` at an import path, if its module is imported already."""
    found = imported(":".join(path.rsplit(".", 1)))
    return found if isinstance(found, type) and issubclass(found, base) else None
