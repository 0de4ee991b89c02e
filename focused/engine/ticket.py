"""An entry's way through Scrapy, from the scheduler to the store."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from scrapy import Request
from scrapy.http import Response

from focused.engine.failures import Refused
from focused.frontier.frontier import Findings
from focused.store import Entry, Record

# Keys of `Request.meta`.
TICKET = "_focused_ticket"
FOUND_ON = "_focused_found_on"
"""The ticket of the page whose callback made this request."""
STAMP = "_focused_stamp"
"""The part of the request's priority that the strategy gave."""
NOT_A_PAGE = "focused_not_a_page"
"""True on requests for robots.txt, sitemaps and the like, which are neither scored nor counted."""
UNSCORED = "_focused_unscored"
"""True on requests for examples: they are pages, but there is no topic to score them by yet."""


@dataclass(slots=True, eq=False)
class Ticket:
    """Issued with each request that leaves the frontier, and settled exactly once."""

    entry: Entry
    host: str
    priority: int = 0
    """The request's priority as it left the frontier."""
    headers: dict[str, str] = field(default_factory=dict)
    """What makes a revisit's request conditional."""
    own_headers: frozenset[bytes] = frozenset()
    """The names of the headers that the request had when it was first scheduled."""
    errback: Callable[..., Any] | None = None
    """The request's own errback. The scheduler puts `on_failure` in its place, and calls it."""
    on_failure: Callable[..., Any] | None = None
    findings: Findings | None = None
    refusal: Refused | None = None
    """Why the response, though it arrived, is no page."""
    children: dict[int, Entry] = field(default_factory=dict)
    has_output: bool = False
    """True once the callback's output is being collected, which then settles the ticket."""
    is_settled: bool = False


def open_ticket(request: Request | None) -> Ticket | None:
    ticket: Ticket | None = request.meta.get(TICKET) if request else None
    return ticket if ticket and not ticket.is_settled else None


def record_of(response: object) -> Record | None:
    """Return what is stored of a response's page."""
    ticket: Ticket | None = response.meta.get(TICKET) if isinstance(response, Response) else None
    return ticket.findings.change.record if ticket and ticket.findings else None
