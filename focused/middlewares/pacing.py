"""The last stop before the network: it holds each host's delay, and notes how the host answers."""

import asyncio
import time
from collections import Counter
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz
from typing import Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadCancelledError, DownloadTimeoutError, IgnoreRequest
from scrapy.http import Response

from focused.core.async_frontier import AsyncFrontier
from focused.core.components import frontier_of, host_limits_of, pace_of
from focused.core.failures import Refused, is_certificate_error
from focused.core.responses import header
from focused.frontier.pace import Pace
from focused.frontier.queue import LONGEST_WAIT, HostLimitsOf
from focused.net.urls import host_of, origin_of, resolve

_SENT = "_focused_sent"
_OVERLOADED = (429, 502, 503, 504)
_LONGEST_HOLD = 7 * 86_400
_TOLD_TO_WAIT = f"Retry-After is over {LONGEST_WAIT:g} s"


class PacingMiddleware:
    """The frontier gives out no request too early. This holds the rest to the same pace."""

    def __init__(self, pace: Pace, frontier: AsyncFrontier, limits_of: HostLimitsOf) -> None:
        self._pace = pace
        self._frontier = frontier
        self._limits_of = limits_of
        self._in_flight: Counter[str] = Counter()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        self = cls(pace_of(crawler), frontier_of(crawler), host_limits_of(crawler))
        crawler.signals.connect(self._on_sent, signals.request_reached_downloader)
        crawler.signals.connect(self._on_ended, signals.request_left_downloader)
        return self

    async def process_request(self, request: Request) -> Request | None:
        if (url := resolve(request.url)) is None:
            return None
        host = host_of(url)
        if self._pace.is_down(origin_of(url)):
            raise Refused("host keeps failing", retryable=True, was_asked=False)
        while pause := self._pause(host):
            if pause > max(LONGEST_WAIT, self._pace.delay(host)):
                raise Refused(_TOLD_TO_WAIT, retryable=True, was_asked=False)
            await asyncio.sleep(pause)
        if (turn := self._frontier.turn_of(request)) and not self._frontier.holds(turn):
            return request  # this worker was paused, and the host may be another's by now
        self._pace.hold(host, self._pace.delay(host))
        request.meta.pop("download_latency", None)
        request.meta[_SENT] = url
        return None

    def process_response(self, request: Request, response: Response) -> Response:
        if (url := request.meta.pop(_SENT, None)) is None:
            return response
        host, status = host_of(url), response.status
        if status < 500 and status != 429:
            self._pace.answered(host, origin_of(url))
            return response
        self._pace.failed(host, origin_of(url), url, is_page_at_fault=status not in _OVERLOADED)
        if wait := retry_after(header(response, "Retry-After"), header(response, "Date")):
            self._pace.hold(host, min(wait, _LONGEST_HOLD))
            if wait > LONGEST_WAIT:
                raise Refused(_TOLD_TO_WAIT, retryable=True)
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        if (url := request.meta.pop(_SENT, None)) is None:
            return
        host, origin = host_of(url), origin_of(url)
        if isinstance(exception, IgnoreRequest | DownloadCancelledError):
            self._pace.answered(host, origin)
            return
        has_answered = "download_latency" in request.meta
        self._pace.failed(host, origin, url, is_page_at_fault=has_answered)
        # Neither a body that never ends nor a bad certificate gets better on a second try.
        is_endless = has_answered and isinstance(exception, DownloadTimeoutError)
        if is_endless or is_certificate_error(exception):
            request.meta["dont_retry"] = True

    def _pause(self, host: str) -> float:
        """Return the seconds to wait before looking again, or 0 if the host may be asked now."""
        # Behind another request, the downloader would send this one the moment that one ends.
        is_busy = self._in_flight[host] >= self._limits_of(host).concurrency
        return max(self._pace.pause(host), self._pace.delay(host) if is_busy else 0)

    def _on_sent(self, request: Request) -> None:
        if url := request.meta.get(_SENT):
            self._in_flight[host_of(url)] += 1

    def _on_ended(self, request: Request) -> None:
        """Start the host's delay at once, since a middleware may hold a failure back for long."""
        if url := request.meta.get(_SENT):
            host = host_of(url)
            self._in_flight[host] -= 1
            if self._in_flight[host] <= 0:
                del self._in_flight[host]
            self._pace.hold(host, self._pace.delay(host))


def retry_after(value: str, server_date: str = "") -> float:
    """Return the seconds that a Retry-After header asks for, as a number or as a date."""
    with suppress(ValueError):
        return max(0.0, float(value))
    with suppress(ValueError, OverflowError):
        if until := parsedate_tz(value):
            # The server's own clock says how far off the date is, even if that clock is wrong.
            sent = parsedate_tz(server_date)
            return max(0.0, mktime_tz(until) - (mktime_tz(sent) if sent else time.time()))
    return 0.0
