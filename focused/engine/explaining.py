"""Look at one page as a crawl would, with the same guards, rules and sign-ins."""

from collections.abc import AsyncIterator, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from scrapy import Request
from scrapy.settings import Settings

from focused.engine.examples import documents_of, fetch_examples, fetch_page
from focused.engine.failures import Refused
from focused.engine.process import run_spider
from focused.engine.reading import document_of
from focused.engine.run import Run
from focused.errors import FocusedError, WrongCall
from focused.extract import Document, Unreadable, read_page
from focused.inputs import read_documents
from focused.inputs.typed_urls import looks_like_url, typed_url
from focused.job.job import Job
from focused.spiders.focused import FocusedSpider
from focused.strategies import strategy_class
from focused.strategies.single_page import rate_links

_SHOWN_LINKS = 10
_NO_ORIGIN = "http://file.invalid"
"""Stands in for the unknown origin of a saved page, so that its relative links can be rated."""


def explain(target: str, arguments: Mapping[str, str], settings: Settings) -> Iterator[str]:
    path = Path(target).expanduser()
    document, url = None, ""
    if "://" not in target and path.is_file():
        document = _read_file(path)
    elif looks_like_url(target):
        url = typed_url(target)
    else:
        raise WrongCall(f"there is no file {target}; a URL begins with https://")

    class Explainer(FocusedSpider):
        async def start(self) -> AsyncIterator[Request]:
            nonlocal document
            run = Run.of(self.crawler)
            run.job.set_scope(settings.getint("URLLENGTH_LIMIT"))
            try:
                examples = await fetch_examples(self.crawler, run.job.example_urls)
                run.job.read_topic(await documents_of(examples))
                if url:
                    response = examples.get(url) or await fetch_page(self.crawler, url)
                    document = await document_of(response)
            except Refused as refusal:
                run.error = FocusedError(f"cannot fetch {url}: {refusal.reason}")
            except FocusedError as error:
                run.error = error
            return
            yield

    for name in ("JOBDIR", "FOCUSED_STORE"):
        settings.set(name, None, priority="cmdline")
    job = Run.of(run_spider(settings, Explainer, {**arguments, "seeds": url})).job
    if document:
        yield from _lines(job, document)


def _read_file(path: Path) -> Document:
    try:
        [document] = read_documents([path])
        if document.content_type == "text/html":
            document = read_page(path.read_bytes(), f"{_NO_ORIGIN}/", "text/html")
    except (OSError, Unreadable, ValueError) as error:
        raise WrongCall(f"cannot read {path}: {error}") from None
    return replace(document, url=f"{_NO_ORIGIN}/")


def _lines(job: Job, document: Document) -> Iterator[str]:
    page = job.topic.assess(document)
    yield f"Page: {document.title or '(no title)'} ({document.content_type}, {page.language})"
    yield from job.topic.describe()
    yield from job.topic.explain(page)
    if document.robots:
        yield f"The page asks crawlers for: {', '.join(sorted(document.robots))}"

    links = [
        link
        for link in document.links
        if not (link.nofollow or "nofollow" in document.robots)
        and (link.url.startswith(_NO_ORIGIN) or not job.scope.refusal(link.url))
    ]
    page.document = replace(document, links=links)
    rated = rate_links(strategy_class(job.options.strategy)(job.topic), page)
    yield ""
    if links:
        yield f"Of its {len(links):,} links, {job.options.strategy} would follow first:"
    else:
        yield "It has no link to follow."
    for link, priority in sorted(rated, key=lambda pair: -pair[1])[:_SHOWN_LINKS]:
        yield f"  {priority:4}  {link.url.removeprefix(_NO_ORIGIN)}  {link.anchor[:60]}"
