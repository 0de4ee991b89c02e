"""One run of a job: what the scheduler, the middlewares and the extensions share."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Self, TypeVar

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.defer import deferred_from_coro

from focused.console import Console
from focused.engine.examples import documents_of, fetch_examples
from focused.engine.failures import Refused
from focused.engine.location import open_job
from focused.engine.ticket import Ticket
from focused.errors import FocusedError
from focused.frontier.pace import Pace
from focused.frontier.queue import HostLimits
from focused.inputs.topic_arguments import TOPIC_ARGUMENTS
from focused.inputs.typed_urls import typed_url
from focused.job.options import LIMIT_ARGUMENTS, known_arguments
from focused.steps import Steps, advance, pause
from focused.store import Record, Turn

logger = logging.getLogger(__name__)

Result = TypeVar("Result")

job_started = object()
"""A signal: the topic is read and the frontier is open, and no page is fetched yet."""

_ATTRIBUTE = "_focused_run"


class Run:
    def __init__(self, crawler: Crawler, arguments: Mapping[str, str]) -> None:
        self.crawler = crawler
        settings = crawler.settings
        self._manners = HostLimits(
            settings.getfloat("DOWNLOAD_DELAY"), settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN")
        )
        self._own_limits = {
            host: HostLimits(**{k: slot.get(k, v) for k, v in vars(self._manners).items()})
            for host, slot in settings.getdict("DOWNLOAD_SLOTS").items()
        }
        self.pace = Pace(self._current_limits)
        search_url = (settings.get("FOCUSED_SEARCH_URL") or "").strip()
        self.search_url = search_url and typed_url(search_url)
        self.job = open_job(arguments, settings)
        self.search_urls = [*filter(None, (self.search_url, self.job.store.fact("search_url")))]
        """The search services that the user named: for this run, and when the job began."""
        self.console = Console(settings)
        self.closing_notes: list[str] = []
        """Lines that components add to the summary."""
        self.has_started = False
        self.is_seeding = False
        """True while the spider hands in its seeds, which all go before any link."""
        self.keeps_bodies = settings.getbool("FOCUSED_KEEP_BODIES")
        self.error: FocusedError | None = None
        self.tickets: set[Ticket] = set()
        self.examples: dict[str, Response] = {}
        """The examples' responses, so that one that is also a seed is not fetched twice."""
        self.on_change: Callable[[], None] = lambda: None
        """Tells the scheduler that the frontier may have something new for it."""
        self._is_closed = False
        # One thread keeps the calls in order, and the frontier and strategy free of locks.
        self._thread = ThreadPoolExecutor(1) if self.job.store.is_shared else None
        self._long_work = asyncio.Lock()
        setattr(crawler.spider, _ATTRIBUTE, self)
        crawler.signals.connect(self.close, signals.engine_stopped)

    @classmethod
    def of(cls, crawler: Crawler) -> Self:
        """Return the crawler's run. For a spider that is not ours, the first call makes it."""
        run: Self | None = getattr(crawler.spider, _ATTRIBUTE, None)
        return run or cls(crawler, {"max_pages": "0", **arguments_of_any_spider(crawler)})

    @classmethod
    def if_any(cls, crawler: Crawler) -> Self | None:
        return getattr(crawler.spider, _ATTRIBUTE, None)

    async def start(self, find_seeds: Callable[[], Awaitable[list[str]]] | None = None) -> bool:
        """Read the topic and open the frontier. Return False if the crawl cannot go on."""
        if self.has_started or self.error:
            return self.error is None
        job, longest_url = self.job, self.crawler.settings.getint("URLLENGTH_LIMIT")
        try:
            job.set_scope(longest_url)
            self.examples = await fetch_examples(self.crawler, job.example_urls)
            job.read_topic(await documents_of(self.examples))
            if find_seeds and not job.seeds:
                job.seeds = await find_seeds()
                job.set_scope(longest_url)
            await self.call(job.start, self.limits_of)
        except FocusedError as error:
            self.fail(error)
            return False
        self.has_started = True
        await self.crawler.signals.send_catch_log_async(job_started)
        self.on_change()
        return self.error is None

    async def call(self, function: Callable[..., Result], *args: Any) -> Result:
        """Run something that uses the store: at once, or off the reactor if it is on a network."""
        try:
            if self._thread is None:
                return function(*args)
            return await asyncio.get_running_loop().run_in_executor(self._thread, function, *args)
        except FocusedError as error:
            self.fail(error)
            raise

    async def call_in_steps(self, steps: Steps[Result]) -> Result:
        """The same for work that may be long. Of that, only one piece is under way at a time."""
        done: tuple[Result] | None = await self.call(advance, steps)
        if not done:
            async with self._long_work:
                while not done:
                    await pause()
                    done = await self.call(advance, steps)
        return done[0]

    def submit(
        self, function: Callable[[], Result], then: Callable[[Result], None] | None = None
    ) -> None:
        """`call` for code that cannot wait. A failure ends the crawl."""

        def conclude(outcome: Callable[[], Result]) -> None:
            try:
                result = outcome()
            except FocusedError as error:
                self.fail(error)
            except Exception as error:
                logger.exception("The frontier failed")
                self.fail(FocusedError(f"the frontier failed: {error!r}"))
            else:
                if then:
                    then(result)

        if self._is_closed:
            return
        if self._thread is None:
            conclude(function)
        else:
            future = asyncio.get_running_loop().run_in_executor(self._thread, function)
            future.add_done_callback(lambda done: conclude(done.result))

    def end_turn(self, ticket: Ticket) -> Turn:
        """Mark a ticket as settled. The turn that this returns must go to the frontier."""
        ticket.is_settled = True
        self.tickets.discard(ticket)
        host = ticket.host
        return Turn(ticket.entry, host, self.pace.delay(host), self.pace.pause(host))

    def exported_record(self, ticket: Ticket) -> Record | None:
        """Return the ticket's page if it belongs in the feeds."""
        record = ticket.findings.change.record if ticket.findings else None
        if record is None or record.hidden:
            return None
        return record if self.job.options.exports(record.score, record.relevant) else None

    def change(self, function: Callable[[], object]) -> None:
        """Submit a change to the frontier. The scheduler's next question is answered after it."""
        self.submit(function)
        self.on_change()

    def skip(self, ticket: Ticket, refusal: Refused) -> None:
        logger.debug("Skipped %s: %s", ticket.entry.url, refusal.reason)
        self.crawler.stats.inc_value(f"focused/skipped/{refusal.reason}")
        turn, frontier = self.end_turn(ticket), self.job.frontier
        self.change(
            lambda: frontier.skip(
                turn, refusal.reason, retryable=refusal.retryable, was_asked=refusal.was_asked
            )
        )

    def fail(self, error: FocusedError) -> None:
        """End the crawl. Whoever started it reports the first error."""
        if self.error is None:
            self.error = error
            if self.crawler.engine.spider is not None:
                deferred_from_coro(self.crawler.engine.close_spider_async(reason="error"))

    def close(self) -> None:
        """Keep all that is done. This also runs after a forced stop, with no reactor left."""
        if self._is_closed:
            return
        self._is_closed = True
        if self._thread:
            self._thread.shutdown()
        with self.job.store:
            try:
                if self.has_started:
                    for ticket in [*self.tickets]:
                        self.job.frontier.put_back(self.end_turn(ticket))
                    self.job.frontier.save(is_last=True)
            except FocusedError as error:
                self.error = self.error or error

    def limits_of(self, host: str) -> HostLimits:
        return self._own_limits.get(host, self._manners)

    def _current_limits(self, host: str) -> HostLimits:
        """AutoThrottle works on the downloader's slots, so its delay is read from there."""
        manners = self.limits_of(host)
        slot = self.crawler.engine.downloader.slots.get(host)
        return HostLimits(slot.delay) if slot and slot.delay > manners.delay else manners


def arguments_of_any_spider(crawler: Crawler) -> dict[str, str]:
    """Read topic and limits from a spider's attributes, or from settings like `FOCUSED_QUERY`."""
    found = {}
    for name in (*TOPIC_ARGUMENTS, *LIMIT_ARGUMENTS, "strategy"):
        value = getattr(crawler.spider, name, None)
        is_argument = isinstance(value, str | int | float | list | tuple)
        found[name] = value if is_argument else crawler.settings.get(f"FOCUSED_{name.upper()}")
    return known_arguments(found)
