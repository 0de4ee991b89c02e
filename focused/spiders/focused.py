"""The spider: it turns each page into an item, and each new link into a request."""

from collections.abc import AsyncIterator, Iterator
from typing import TYPE_CHECKING, Any, Self

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.settings import BaseSettings

from focused import settings as project_settings
from focused.errors import WrongCall

if TYPE_CHECKING:  # every `scrapy` command imports this module, and most need none of the crawler
    from focused.engine.run import Run

_COMPONENT_LISTS = (
    "DOWNLOADER_MIDDLEWARES",
    "SPIDER_MIDDLEWARES",
    "EXTENSIONS",
    "DOWNLOAD_HANDLERS",
)


class FocusedSpider(Spider):
    """Takes the arguments that docs/reference.md lists."""

    name = "focused"
    exports_stored_pages = True
    reports_failures = True
    _run: "Run"

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        """Bring the spider's components along: a user's own list adds to them."""
        super().update_settings(settings)
        for name, value in vars(project_settings).items():
            if name in _COMPONENT_LISTS:
                for component, order in value.items():
                    if component not in settings[name]:
                        settings[name][component] = order
            elif name.isupper():
                settings.set(name, value, priority="addon")

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        from focused.arguments import known_arguments
        from focused.engine.run import Run
        from focused.extensions.feeds import remembered_feeds

        arguments = known_arguments(kwargs)
        # As attributes they serve feed URIs like %(query)s. Scrapy would misread allowed_domains.
        kwargs.pop("allowed_domains", None)
        crawler.spider = spider = super().from_crawler(crawler, *args, **kwargs)
        spider._run = Run(crawler, arguments)
        if not crawler.settings.getdict("FEEDS"):
            crawler.settings.set("FEEDS", remembered_feeds(spider._run.job.store), "spider")
        return spider

    async def start(self) -> AsyncIterator[Request]:
        run = self._run
        run.is_seeding = True
        if await run.start(self._find_seeds):
            for url in run.job.seeds:
                yield Request(url, meta={"verbatim_url": True})
        run.is_seeding = False
        run.on_change()

    def parse(self, response: Response) -> Iterator[Any]:
        """The scoring middleware has read the page already, and found which of its links are new."""
        from focused.engine.ticket import open_ticket
        from focused.items import PageItem

        ticket = open_ticket(response.request)
        if ticket is None or ticket.findings is None:
            return
        record = ticket.findings.change.record
        if (
            record
            and not record.hidden
            and self._run.job.options.exports(record.score, record.relevant)
        ):
            yield PageItem.of(record)
        for _, entry in ticket.findings.new.values():
            yield Request(entry.url, meta={"verbatim_url": True})

    async def _find_seeds(self) -> list[str]:
        raise WrongCall("no seeds: give -a seeds=URL")
