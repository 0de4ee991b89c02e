"""The spider: it turns each page into an item, and each new link into a request."""

from collections.abc import AsyncIterator, Iterator
from typing import TYPE_CHECKING, Any, Self

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.settings import BaseSettings

from focused import settings as project_settings
from focused.addon import add_components

if TYPE_CHECKING:  # every `scrapy` command imports this module, and most need none of the crawler
    from focused.engine.run import Run
    from focused.engine.sitemaps import Sitemaps

_COMPONENT_LISTS = (
    "DOWNLOADER_MIDDLEWARES",
    "SPIDER_MIDDLEWARES",
    "EXTENSIONS",
    "DOWNLOAD_HANDLERS",
    "FEED_EXPORTERS",
)


class FocusedSpider(Spider):
    """Takes the arguments that docs/reference.md lists."""

    name = "focused"
    exports_stored_pages = True
    reports_failures = True
    _run: "Run"
    _sitemaps: "Sitemaps"

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        """The project's settings are the spider's defaults, whichever project runs it."""
        super().update_settings(settings)
        for name, value in vars(project_settings).items():
            if name.isupper() and name not in (*_COMPONENT_LISTS, "ADDONS"):
                settings.set(name, value, priority="addon")

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        from focused.engine.run import Run
        from focused.engine.sitemaps import Sitemaps
        from focused.extensions.feeds import remembered_feeds
        from focused.job.options import known_arguments

        arguments = known_arguments(kwargs)
        for name in _COMPONENT_LISTS:  # a list given with -s adds to ours, and does not replace it
            add_components(crawler.settings, name, getattr(project_settings, name))
        # As attributes they serve feed URIs like %(query)s. Scrapy would misread allowed_domains.
        kwargs.pop("allowed_domains", None)
        crawler.spider = spider = super().from_crawler(crawler, *args, **kwargs)
        spider._run = Run(crawler, arguments)
        spider._sitemaps = Sitemaps(spider._run, spider.parse_sitemap)
        if not crawler.settings.getdict("FEEDS"):
            crawler.settings.set("FEEDS", remembered_feeds(spider._run.job.store), "spider")
        return spider

    async def start(self) -> AsyncIterator[Request]:
        run = self._run
        run.is_seeding = True
        if await run.start(self._find_seeds):
            for url in run.job.seeds:
                yield _request(url)
            if run.job.options.sitemaps:
                for request in await self._sitemaps.first_requests():
                    yield request
        run.is_seeding = False
        run.on_change()

    def parse(self, response: Response) -> Iterator[Any]:
        """The scoring middleware has read the page, and found which of its links are new."""
        from focused.engine.ticket import open_ticket
        from focused.items import PageItem

        if (ticket := open_ticket(response.request)) and ticket.findings:
            if record := self._run.exported_record(ticket):
                yield PageItem.of(record)
            for entry in ticket.findings.new.values():
                yield _request(entry.url)

    async def parse_sitemap(self, response: Response) -> AsyncIterator[Request]:
        from focused.engine.ticket import open_ticket

        if ticket := open_ticket(response.request):
            for request in await self._sitemaps.read(response, ticket):
                yield request
            for request in self.parse(response):
                yield request

    async def _find_seeds(self) -> list[str]:
        from focused.engine.seeding import Seeding

        return await Seeding(self._run).seeds()


def _request(url: str) -> Request:
    """The URL is as a browser would send it, so Scrapy need not escape it again."""
    return Request(url, meta={"verbatim_url": True})
