"""Fetch single pages outside the frontier: examples, and the page that `explain` is asked about."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from focused.engine.failures import refusal_of, refusal_of_status
from focused.engine.reading import document_of
from focused.engine.ticket import UNSCORED
from focused.errors import FocusedError
from focused.extract import Document


async def fetch_page(crawler: Crawler, url: str) -> Response:
    """Return a readable response, or raise `Refused`."""
    request = Request(url, meta={"verbatim_url": True, UNSCORED: True})
    try:
        response = await crawler.engine.download_async(request)
        if not 200 <= response.status < 300:
            raise refusal_of_status(response.status)
        await document_of(response)
    except Exception as error:
        raise refusal_of(error) from None
    return response


async def fetch_examples(crawler: Crawler, urls: Sequence[str]) -> dict[str, Response]:
    """All must arrive: a topic made from some of them would score pages otherwise."""
    fetches = (fetch_page(crawler, url) for url in urls)
    results = dict(zip(urls, await asyncio.gather(*fetches, return_exceptions=True), strict=True))
    responses = {url: got for url, got in results.items() if isinstance(got, Response)}
    if failures := [f"{url} ({got})" for url, got in results.items() if url not in responses]:
        raise FocusedError(f"cannot fetch the example {', '.join(failures)}")
    return responses


async def documents_of(responses: dict[str, Response]) -> dict[str, Document]:
    """Each document bears the URL that was asked for, so that a resumed job can recognise it."""
    return {url: replace(await document_of(got), url=url) for url, got in responses.items()}
