"""An HTML page as a `Document`: its main content, its metadata, and the links of the whole page."""

import re

from focused.extract.bylines import Byline
from focused.extract.document import ContentOptions, Document, Link
from focused.extract.hyperlinks import LinkReader
from focused.extract.main_content import MainContent
from focused.extract.metadata import MAX_HEADING, Head, selector_of, split_tags
from focused.extract.outline import Outline
from focused.extract.plain import tidy

ROBOT_NAMES = ("robots", "focusedbot")
_SCRIPTED_TEXT = 200
_MAX_HEADINGS = 2000
_REFRESH = re.compile(r"""\s*(\d{1,9})[\d.]*\s*[;,]\s*(?:url\s*=\s*)?["']?([^"']+)""", re.I)
_FEED_TYPES = ("application/rss+xml", "application/atom+xml", "application/feed+json")


def read_html(
    html: str, url: str = "", encoding: str = "utf-8", options: ContentOptions | None = None
) -> Document:
    content = MainContent(html, url, encoding, options or ContentOptions())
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
    for target in filter(None, map(outline.resolve, head.hrefs("next"))):
        reader.links.setdefault(target, Link(target, in_content=False)).is_next = True
    document.links = list(reader.links.values())
    _read_headings(document, outline, content)
    _read_head(document, outline, head)
    _read_metadata(document, outline, head, content)
    return document


def _read_headings(document: Document, outline: Outline, content: MainContent) -> None:
    kept = [b.element for b in outline.headings if b.tag <= "h2" and b in content.selection]
    for heading in selector_of(kept[:_MAX_HEADINGS]).xpath("/*/*/h1 | /*/*/h2") if kept else ():
        if text := tidy("".join(heading.root.itertext()))[:MAX_HEADING].removesuffix("¶").strip():
            (document.h1 if heading.root.tag == "h1" else document.h2).append(text)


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
    is_only_a_signpost = len(document.text) < 2 * _SCRIPTED_TEXT
    if is_only_a_signpost and (refresh := parse_refresh(head.first("refresh"))):
        document.refresh_delay, document.refresh = refresh[0], outline.resolve(refresh[1]) or ""


def _read_metadata(document: Document, outline: Outline, head: Head, content: MainContent) -> None:
    document.headline = _headline(content)[:MAX_HEADING].removesuffix("¶").strip()
    byline = Byline(outline, head, content, document.language)
    document.published, document.author = byline.published(), byline.author()
    document.description = head.description()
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
    # A kicker or a date often shares the heading with it, in an element of its own.
    if len(title) * 2 > len(text) and title in (tidy(part.text) for part in heading.element):
        return title
    is_one_of_many = sum(each.tag == "h1" for each in content.outline.headings) > 2
    return title if is_one_of_many and title and not head.agreement(text) else text


def parse_refresh(value: str) -> tuple[float, str] | None:
    """Return the delay and the address in a meta refresh or a `Refresh` header."""
    found = _REFRESH.match(value)
    return (float(found[1]), found[2].strip()) if found else None


def robot_directives(content: str) -> frozenset[str]:
    """Return which of `noindex` and `nofollow` a robots meta tag or header asks for."""
    words = set(re.split(r"[\s,;]+", re.sub(r":\s+", ":", content.lower())))
    known = frozenset({"noindex", "nofollow"})
    return known if "none" in words else known & words
