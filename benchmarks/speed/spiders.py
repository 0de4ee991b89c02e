"""The Scrapy spiders that the crawler is measured against, with Scrapy's own defaults."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from scrapy import Request, Spider
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.http import Response
from scrapy.linkextractors import LinkExtractor


class Ordinary(Spider):
    """What a Scrapy user would write to collect the same fields."""

    name = "ordinary"
    extractor = LinkExtractor()

    def parse(self, response: Response) -> Iterator[Any]:
        links = self.extractor.extract_links(response)
        yield {
            "url": response.url,
            "title": response.css("title::text").get(),
            "h1": response.css("h1 ::text").getall(),
            "h2": response.css("h2 ::text").getall(),
            "links": [link.url for link in links],
            **self.content(response),
        }
        for link in links:
            yield Request(link.url)

    def content(self, response: Response) -> dict[str, Any]:
        text = response.xpath("//body//text()[not(ancestor::script or ancestor::style)]").getall()
        return {"text": " ".join(" ".join(text).split())}


class Trafilatura(Ordinary):
    """The same, for a user who wants the main content and the metadata."""

    name = "trafilatura"

    def content(self, response: Response) -> dict[str, Any]:
        from trafilatura import bare_extraction

        found = bare_extraction(response.text, url=response.url, with_metadata=True)
        fields = ("text", "author", "date", "description", "tags", "sitename")
        return {name: getattr(found, name, None) for name in fields}


class Empty(Spider):
    """The floor: it is given its URLs, and does nothing with the pages."""

    name = "empty"

    def parse(self, response: Response) -> None:
        pass


if __name__ == "__main__":
    name, url_list, pages, feed = sys.argv[1:]
    seeds, sample = map(str.split, Path(url_list).read_text().splitlines())
    process = AsyncCrawlerProcess(
        {
            "CONCURRENT_REQUESTS": 16,
            "CONCURRENT_REQUESTS_PER_DOMAIN": 16,
            "CLOSESPIDER_PAGECOUNT": int(pages),
            "FEEDS": {feed: {"format": "jsonl"}},
            "LOG_LEVEL": "WARNING",
            "TELNETCONSOLE_ENABLED": False,
            "REMOTE_CONTROL_ENABLED": False,
        }
    )
    if name == "empty":
        process.crawl(Empty, start_urls=sample)
    else:
        process.crawl(Ordinary if name == "ordinary" else Trafilatura, start_urls=seeds)
    process.start()
