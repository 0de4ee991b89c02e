"""How soon each host may be asked again: its delay, its own requests, and its failures."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field

_LEAST_BACKOFF = 0.1
_MOST_DOUBLINGS = 5
_MOST_DOUBLINGS_FOR_PAGES = 2
_URLS_TO_GIVE_UP = 8
_GIVEN_UP_SECONDS = 600.0


@dataclass(slots=True)
class _Host:
    not_before: float = 0.0
    last_answer: float = float("-inf")
    crawl_delay: float = 0.0
    failures: int = 0


@dataclass(slots=True)
class _Outage:
    urls: set[str] = field(default_factory=set)
    since: float = 0.0


class Pace:
    def __init__(self, least_delay: Callable[[str], float]) -> None:
        self._least_delay = least_delay
        self._hosts: dict[str, _Host] = {}
        self._outages: dict[str, _Outage] = {}

    def delay(self, host: str) -> float:
        return max(self._least_delay(host), self._host(host).crawl_delay)

    def pause(self, host: str) -> float:
        """Return the seconds until the host may be asked."""
        state = self._host(host)
        # Counted from the answer, a gap is never shorter at the server than it is here.
        ready_at = max(state.not_before, state.last_answer + self.delay(host))
        return max(ready_at - time.monotonic(), 0.0)

    def set_crawl_delay(self, host: str, seconds: float) -> None:
        state = self._host(host)
        state.crawl_delay = max(state.crawl_delay, seconds)

    def hold(self, host: str, seconds: float) -> None:
        state = self._host(host)
        state.not_before = max(state.not_before, time.monotonic() + seconds)

    def answered(self, host: str, origin: str) -> None:
        state = self._host(host)
        state.last_answer, state.failures = time.monotonic(), 0
        self._outages.pop(origin, None)

    def failed(self, host: str, origin: str, url: str, *, is_page_at_fault: bool) -> None:
        """Back off, twice as long each time. An outage earns more rest than a bad page."""
        state = self._host(host)
        state.last_answer = time.monotonic()
        state.failures += 1
        most = _MOST_DOUBLINGS_FOR_PAGES if is_page_at_fault else _MOST_DOUBLINGS
        backoff = max(self.delay(host), _LEAST_BACKOFF) * 2 ** min(state.failures - 1, most)
        self.hold(host, min(backoff, 60.0))
        if not is_page_at_fault:
            outage = self._outages.setdefault(origin, _Outage())
            outage.urls.add(url)
            outage.since = state.last_answer

    def forget_failures(self) -> None:
        """Call this when the fault turns out to have been in our own network."""
        self._outages.clear()
        for state in self._hosts.values():
            state.failures = 0

    def is_down(self, origin: str) -> bool:
        """Whether so many URLs in a row failed that the rest are not worth asking for now."""
        outage = self._outages.get(origin)
        if outage is None or len(outage.urls) < _URLS_TO_GIVE_UP:
            return False
        return time.monotonic() - outage.since < _GIVEN_UP_SECONDS

    def _host(self, name: str) -> _Host:
        return self._hosts.get(name) or self._hosts.setdefault(name, _Host())
