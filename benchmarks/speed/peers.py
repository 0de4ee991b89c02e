"""Crawlee and Crawl4AI doing the ordinary spider's job. This runs in the peers' own environment."""

import asyncio
import json
import sys
from pathlib import Path
from typing import Any, TextIO


async def crawlee(seed: str, pages: int, feed: TextIO) -> None:
    from crawlee import ConcurrencySettings
    from crawlee.crawlers import ParselCrawler
    from crawlee.storage_clients import MemoryStorageClient

    crawler = ParselCrawler(
        max_requests_per_crawl=pages,
        concurrency_settings=ConcurrencySettings(16, 16, desired_concurrency=16),
        storage_client=MemoryStorageClient(),  # its fastest
        configure_logging=False,
    )

    @crawler.router.default_handler
    async def handle(context: Any) -> None:
        page = context.selector
        text = page.xpath("//body//text()[not(ancestor::script or ancestor::style)]").getall()
        item = {
            "url": context.request.url,
            "title": page.css("title::text").get(),
            "h1": page.css("h1 ::text").getall(),
            "h2": page.css("h2 ::text").getall(),
            "text": " ".join(" ".join(text).split()),
        }
        print(json.dumps(item), file=feed)
        await context.enqueue_links()

    await crawler.run([seed])


async def crawl4ai(seed: str, pages: int, feed: TextIO) -> None:
    from crawl4ai import AsyncWebCrawler, CacheMode, CrawlerRunConfig
    from crawl4ai.async_crawler_strategy import AsyncHTTPCrawlerStrategy
    from crawl4ai.deep_crawling import BFSDeepCrawlStrategy

    config = CrawlerRunConfig(
        deep_crawl_strategy=BFSDeepCrawlStrategy(max_depth=100, max_pages=pages),
        cache_mode=CacheMode.BYPASS,
        semaphore_count=16,
        mean_delay=0,
        max_range=0,
        stream=True,
        verbose=False,
    )
    # Plain HTTP, with no browser, is its fastest.
    async with AsyncWebCrawler(crawler_strategy=AsyncHTTPCrawlerStrategy()) as crawler:
        async for result in await crawler.arun(seed, config=config):
            print(json.dumps({"url": result.url, "text": str(result.markdown)}), file=feed)


def _stay_on_loopback(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "socket.getaddrinfo" and arguments[0] not in ("127.0.0.1", "localhost"):
        raise OSError(f"the benchmark stays on this machine, so it does not look up {arguments[0]}")


if __name__ == "__main__":
    sys.addaudithook(_stay_on_loopback)
    name, url_list, count, output = sys.argv[1:]
    with Path(output).open("w") as lines:
        peer = {"crawlee": crawlee, "crawl4ai": crawl4ai}[name]
        asyncio.run(peer(Path(url_list).read_text().split()[0], int(count), lines))
