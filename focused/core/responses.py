"""From a response to a scored page. Each response is parsed once, whoever asks."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from scrapy.http import Response

from focused.columns.cells import Markup
from focused.columns.column import Column
from focused.core.components import is_focused
from focused.core.meta import FINDINGS
from focused.extract import ContentOptions, Document, read_page
from focused.extract.formats import is_document
from focused.extract.html import ROBOT_NAMES, robot_directives
from focused.extract.likeness import Content
from focused.extract.plain import tidy
from focused.judges.recorder import Fetched
from focused.net.reservations import content_signals, tdm_reservation
from focused.net.urls import resolve
from focused.scorers import Topic
from focused.store import Record, Reply
from focused.store.record import Cell
from focused.utils.memory import release_free_memory
from focused.utils.steps import give_way

RENDERED = "rendered"
"""The flag of a response whose body a browser has built."""

SCRIPTED = "focused/looks_scripted"
"""The statistic that counts pages which scripts may have had to fill."""

HUGE_BODY = 5_000_000
"""With a larger page, even one copy or one write of its text is felt."""

_LARGE_BODY = 400_000
"""A larger page is read on a thread, so that the downloads go on meanwhile."""
_ADDRESSEE = re.compile(r"\s*(?!max-|unavailable_after)([a-z][\w-]*)\s*:(.*)", re.I | re.DOTALL)
_UNKEPT_HEADERS = {"set-cookie", "set-cookie2", "authorization", "authentication-info"}
_LINK_HEADER = re.compile(r"""<([^<>]+)>[^<]*?;\s*rel\s*=\s*["']?([\w ]+)""", re.IGNORECASE)

_documents: WeakKeyDictionary[Response, Document] = WeakKeyDictionary()
_large_pages = ThreadPoolExecutor(1)  # one at a time, since each takes much memory

Result = TypeVar("Result")


async def document_of(response: Response, spider: Any) -> Document:
    """Return what the spider extracts from a response, or raise `Unreadable` if it is no page."""
    if response not in _documents:
        # Another project's spider may have an `extract` that means something else.
        extract = spider.extract if is_focused(spider) else read_response
        if is_document(response.body):  # its thread only waits for another process
            _documents[response] = await asyncio.to_thread(extract, response)
        elif len(response.body) > _LARGE_BODY:
            _documents[response] = await _on_thread(extract, response)
        else:
            _documents[response] = extract(response)
    return _documents[response]


async def score(
    response: Response, spider: Any, topic: Topic, *, keeps_body: bool = False
) -> Fetched:
    document = await document_of(response, spider)
    if max(len(response.body), len(document.text) * 2) > _LARGE_BODY:
        return await _on_thread(_score, response, document, topic, keeps_body)
    return _score(response, document, topic, keeps_body)


async def cells_of(
    response: Response, fetched: Fetched, columns: Sequence[Column], *, has_reader: bool
) -> dict[str, Cell]:
    """Return what a scored page's markup gives for a user's columns."""

    def cells(response: Response) -> dict[str, Cell]:
        page, reply = fetched.page, fetched.reply or _reply_of(response)
        markup = Markup(reply, page.document.url, page.document.content_type, page.language)
        return markup.cells(columns, has_reader)

    return (
        await _on_thread(cells, response) if len(response.body) > _LARGE_BODY else cells(response)
    )


def record_of(response: object) -> Record | None:
    """Return what is stored of a response's page."""
    findings = response.meta.get(FINDINGS) if isinstance(response, Response) else None
    return findings.record if findings else None


def header(response: Response, name: str) -> str:
    return tidy((response.headers.get(name) or b"").decode("latin-1"))


def _on_thread(
    function: Callable[..., Result], response: Response, *args: Any
) -> Awaitable[Result]:
    def work() -> Result:
        give_way()
        result = function(response, *args)
        if len(response.body) > HUGE_BODY:
            release_free_memory()  # which no other thread would reuse
        return result

    return asyncio.get_running_loop().run_in_executor(_large_pages, work)


def read_response(response: Response, options: ContentOptions | None = None) -> Document:
    """Read a response's body, and add what its headers say of the page."""
    url = resolve(response.url) or response.url
    document = read_page(response.body, url, header(response, "Content-Type"), options)
    document.language = document.language or header(response, "Content-Language")
    document.canonical = document.canonical or _linked(response, "canonical", url)
    document.license = document.license or _linked(response, "license", url)
    for value in _headers(response, "X-Robots-Tag"):
        document.robots |= _directives_for_us(value)
    signals = content_signals(",".join(_headers(response, "Content-Signal", "Content-Usage")))
    tdm = tdm_reservation(header(response, "TDM-Reservation"))
    document.reservations = signals | tdm | document.reservations
    return document


def _headers(response: Response, *names: str) -> list[str]:
    return [value.decode("latin-1") for name in names for value in response.headers.getlist(name)]


def _linked(response: Response, relation: str, base: str) -> str:
    """Return the URL to which a `Link` header gives a relation, or ""."""
    links = _LINK_HEADER.findall(",".join(_headers(response, "Link")))
    urls = (resolve(href, base) for href, given in links if relation in given.lower().split())
    return next(filter(None, urls), "")


def _directives_for_us(value: str) -> frozenset[str]:
    """`otherbot: noindex, nofollow` is for another crawler, up to the next name."""
    directives: frozenset[str] = frozenset()
    is_for_us = True
    for part in value.split(","):
        if named := _ADDRESSEE.match(part):
            is_for_us, part = named[1].lower() in ROBOT_NAMES, named[2]
        if is_for_us:
            directives |= robot_directives(part)
    return directives


def _score(response: Response, document: Document, topic: Topic, keeps_body: bool) -> Fetched:
    # What takes long is done here, where a large page has its thread. It goes before the analysis,
    # which reuses the memory that it frees.
    if reply := _reply_of(response) if keeps_body else None:
        _ = reply.packed
    give_way()
    content = Content(document)
    give_way()
    _ = content.bands
    give_way()
    page = topic.assess(document)
    if page.language != topic.language:
        document.link_translation(topic.language)
    return Fetched(
        page,
        content,
        page.index_fields,
        noindex="noindex" in document.robots,
        etag=header(response, "ETag"),
        last_modified=header(response, "Last-Modified"),
        reply=reply,
    )


def _reply_of(response: Response) -> Reply:
    headers = [
        (name.decode("latin-1"), value.decode("latin-1"))
        for name, values in response.headers.items()
        for value in values
        if name.decode("latin-1").lower() not in _UNKEPT_HEADERS
    ]
    return Reply(response.status, headers, response.body, RENDERED in response.flags)
