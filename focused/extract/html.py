"""An HTML page as a `Document`: its main content, its metadata, and the links of the whole page."""

import re
import time
from collections import Counter
from collections.abc import Iterator
from html import escape

from focused.extract.bylines import Byline
from focused.extract.document import ContentOptions, Document, Link, Unreadable
from focused.extract.hyperlinks import LinkReader
from focused.extract.main_content import MainContent
from focused.extract.metadata import MAX_HEADING, Head, split_tags
from focused.extract.outline import Outline
from focused.extract.plain import MAX_LINKS, TOO_MANY_LINKS, tidy
from focused.extract.rights import license_of
from focused.net.reservations import tdm_reservation
from focused.utils.steps import give_way

ROBOT_NAMES = ("robots", "focusedbot")
MAX_TAGS = 150_000
MAX_SECONDS = 60

_SLICE = 500_000
_UNPARSED = re.compile(
    r"<!--.*?(?:-->|\Z)|<(script|style|textarea)\b.*?(?:</\1\s*>|\Z)", re.IGNORECASE | re.DOTALL
)
_BLOCK_START = re.compile(r"<(?:p|div|li|tr|h\d|br)\b", re.IGNORECASE)
_IN_TABLE = re.compile(r"<t[dr]\b", re.IGNORECASE)
_TAG_START = re.compile("<[a-zA-Z]")
_SCRIPTED_TEXT = 200
_MAX_HEADINGS = 2000
_REFRESH = re.compile(r"""\s*(\d{1,9})[\d.]*\s*[;,]\s*(?:url\s*=\s*)?["']?([^"']+)""", re.I)
_FEED_TYPES = ("application/rss+xml", "application/atom+xml", "application/feed+json")


def read_html(
    html: str, url: str = "", encoding: str = "utf-8", options: ContentOptions | None = None
) -> Document:
    """Read a page. One with very many tags is read in slices, since its tree would be huge."""
    options = options or ContentOptions()
    if len(html) <= _SLICE or html.count("<") <= MAX_TAGS:
        return _read(html, url, encoding, options)[0]
    slices, deadline = _slices(html), time.thread_time() + MAX_SECONDS
    document, base = _read(next(slices), url, encoding, options)
    texts, links = [document.text], {link.url: link for link in document.links}
    whole = ContentOptions("body", options.comments)
    for rest in slices:
        give_way()
        if time.thread_time() > deadline:
            raise Unreadable("HTML too slow to read")
        more, _ = _read(f'<base href="{escape(base)}">{rest}', url, encoding, whole)
        texts.append(more.text)
        document.h1 += more.h1
        document.h2 += more.h2
        new = [link for link in more.links if link.url not in links]
        room = max(MAX_LINKS - len(links), 0)
        links.update((link.url, link) for link in new[:room])
        document.bad_links += more.bad_links + Counter({TOO_MANY_LINKS: len(new[room:])})
    document.text, document.links = "\n".join(filter(None, texts)), list(links.values())
    return document


def _slices(html: str) -> Iterator[str]:
    """Cut a page before blocks where it can, and never within a script or a comment."""
    unparsed = _UNPARSED.finditer(html)
    start, skipped, opening = 0, next(unparsed, None), ""
    while start < len(html):
        end = start + _SLICE
        cut = _BLOCK_START.search(html, end, end + _SLICE) or _TAG_START.search(html, end)
        end = cut.start() if cut else len(html)
        while skipped and skipped.start() < end:
            end, skipped = max(end, skipped.end()), next(unparsed, None)
        yield opening + html[start:end]
        # Outside a table, a parser runs cells together.
        start, opening = end, "<table>" if _IN_TABLE.search(html, end, end + 1000) else ""


def _read(html: str, url: str, encoding: str, options: ContentOptions) -> tuple[Document, str]:
    """Return a page's document, and the URL that its links are relative to."""
    content = MainContent(html, url, encoding, options)
    head, outline = content.head, content.outline
    reader = LinkReader(outline, content)
    document = Document(
        url=url,
        title=head.title,
        text=content.text(),
        kind="listing" if content.is_listing else "content",
        bad_links=reader.bad_links,
    )
    document.looks_scripted = head.has_scripts and len(document.text) < _SCRIPTED_TEXT
    is_a_form = len(document.text) < 2 * _SCRIPTED_TEXT
    document.asks_for_password = is_a_form and bool(outline.tree.select("input[type=password]"))
    for target in filter(None, map(outline.resolve, head.hrefs("next"))):
        reader.links.setdefault(target, Link(target, in_content=False)).is_next = True
    document.links = list(reader.links.values())
    _read_headings(document, outline, content)
    _read_head(document, outline, head)
    _read_metadata(document, outline, head, content)
    return document, head.base


def _read_headings(document: Document, outline: Outline, content: MainContent) -> None:
    kept = [b for b in outline.headings if b.tag <= "h2" and b in content.selection]
    for heading in kept[:_MAX_HEADINGS]:
        if text := outline.text_of(heading)[:MAX_HEADING].removesuffix("¶").strip():
            (document.h1 if heading.tag == "h1" else document.h2).append(text)


def _read_head(document: Document, outline: Outline, head: Head) -> None:
    attr = outline.root.element.attr
    document.language = attr("lang") or attr("xml:lang") or head.first("content-language")
    document.canonical = head.canonical
    document.generator = head.first("generator")
    for name in ROBOT_NAMES:
        document.robots = document.robots.union(*map(robot_directives, head.meta.get(name, ())))
    feeds = (
        outline.resolve(link.get("href", ""))
        for _, link in head.links
        if link.get("type", "").strip().lower() in _FEED_TYPES
    )
    document.feeds = list(dict.fromkeys(filter(None, feeds)))
    for relations, link in head.links:
        target = "alternate" in relations and link.get("href")
        if target and (url := outline.resolve(target)) and link.get("hreflang"):
            document.translations.append(Link(url, in_content=False, hreflang=link["hreflang"]))
    is_nearly_empty = len(document.text) < 2 * _SCRIPTED_TEXT
    if is_nearly_empty and (refresh := parse_refresh(head.first("refresh"))):
        document.refresh_delay, document.refresh = refresh[0], outline.resolve(refresh[1]) or ""
    # A refresh in <noscript> usually leads to "turn on JavaScript", so it is only a link.
    if not document.text and (refresh := parse_refresh(head.first("noscript:refresh"))):
        document.links += [Link(url) for url in [outline.resolve(refresh[1])] if url]


def _read_metadata(document: Document, outline: Outline, head: Head, content: MainContent) -> None:
    document.headline = _headline(content)[:MAX_HEADING].removesuffix("¶").strip()
    byline = Byline(outline, head, content, document.language)
    document.published, document.author = byline.published(), byline.author()
    document.margins = byline.margins(document.text)
    document.description = head.description()
    document.license = license_of(outline.tree, head)
    document.reservations = tdm_reservation(head.first("tdm-reservation"))
    document.tags = head.tags()
    if not document.tags and not content.is_listing:
        tagged = outline.tree.select("a[rel~=tag]:not(aside *, nav *)")
        document.tags = split_tags([link.text for link in tagged])


def _headline(content: MainContent) -> str:
    """Return the page's own heading, or else its title less the site's name."""
    head, heading = content.head, content.headline
    if heading is None:
        return head.bare_title()
    text, title = content.outline.text_of(heading), head.bare_title()
    if head.is_site_name(text) and title:
        return title
    # A heading often holds a label or a date as well as the title, each in its own element.
    if len(title) * 2 > len(text) and title in (tidy(part.text) for part in heading.element):
        return title
    is_one_of_many = sum(each.tag == "h1" for each in content.outline.headings) > 2
    return title if is_one_of_many and title and not head.agreement(text) else text


def parse_refresh(value: str) -> tuple[float, str] | None:
    """Return the delay and the address in a meta refresh or a `Refresh` header."""
    found = _REFRESH.match(value)
    return (float(found[1]), found[2].strip()) if found else None


def robot_directives(content: str) -> frozenset[str]:
    """Return which of `noindex`, `nofollow` and `noai` a robots meta tag or header asks for."""
    words = set(re.split(r"[\s,;]+", re.sub(r":\s+", ":", content.lower())))
    implied = {"noindex", "nofollow"} if "none" in words else set()
    return frozenset(words & {"noindex", "nofollow", "noai"} | implied)
