"""How requests become rows: seeds, a page's links, and requests that come back for another try."""

import secrets

from scrapy import Request, Spider

from focused.dupefilter import key_of_request
from focused.engine.packing import Packer
from focused.engine.run import Run
from focused.engine.ticket import FOUND_ON, NOT_A_PAGE, STAMP, Ticket
from focused.net.urls import host_of
from focused.store import Entry
from focused.store.entry import SEED_OFFSET, SITEMAP

_LARGEST_OFFSET = 10**14


def is_filtered(request: Request) -> bool:
    """Scrapy exempts start requests from the dupefilter, which would fetch a seed twice."""
    return not request.dont_filter or bool(request.meta.get("is_start_request"))


class Intake:
    def __init__(self, run: Run, spider: Spider) -> None:
        self._run = run
        self.packer = Packer(spider)
        self.loose: dict[int, Entry] = {}
        """Entries that no page led to, until the next `flush`."""

    def add(self, request: Request, url: str) -> bool:
        """A page's links wait on its ticket, and are stored with it."""
        source: Ticket | None = request.meta.get(FOUND_ON)
        source = source if source and not source.is_settled else None
        batch = source.children if source else self.loose
        key = key_of_request(request) if is_filtered(request) else secrets.randbits(63)
        if key in batch:
            return False
        stamp = request.meta.get(STAMP, 0)
        if source and source.findings and key in source.findings.new:
            entry = source.findings.new[key]
        else:
            entry = Entry(key, url, host_of(url), request.meta.get("depth", 0), priority=stamp)
            if request.meta.get(NOT_A_PAGE):
                entry.depth, entry.anchor = 0, SITEMAP
            elif source:
                entry.depth, entry.parent = source.entry.depth + 1, source.entry.url
        entry.offset = max(-_LARGEST_OFFSET, min(request.priority - stamp, _LARGEST_OFFSET))
        if request.meta.get("is_start_request") and not source:
            entry.offset += SEED_OFFSET
        entry.retries = request.meta.get("retry_times", 0)
        self.packer.pack(request, entry, entry.url)
        batch[key] = entry
        return True

    def take_back(self, request: Request, url: str, ticket: Ticket) -> None:
        """Let a redirect or a retry wait for its host like any link, as the entry that it was."""
        frontier, entry = self._run.job.frontier, ticket.entry
        turn = self._run.end_turn(ticket)
        is_redirect = request.meta.get("redirect_times", 0) > entry.redirects or url != entry.url
        entry.offset += request.priority - ticket.priority
        entry.retries = request.meta.get("retry_times", 0)
        self.packer.pack(request, entry, url)
        if is_redirect:
            self._run.change(lambda: frontier.redirect(turn, url))
        else:
            self._run.change(lambda: frontier.put_back(turn))

    def flush(self) -> None:
        if self.loose:
            entries, self.loose = list(self.loose.values()), {}
            self._run.change(lambda: self._run.job.frontier.add(entries))
