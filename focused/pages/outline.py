"""One walk over a page's elements, which notes its text and where everything stands in it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from lxml import etree
from parsel import Selector

from focused.pages.furniture import Part, part_of

BREAK = "\x1e"
"""Ends a block of text. It is white space to `str.split`, and is removed from pages beforehand."""

HEADINGS = ("h1", "h2", "h3", "h4")

# libxml2 drops whatever follows </html>, where browsers read on.
_END_OF_PAGE = re.compile(r"</(?:html|body)\s*>", re.IGNORECASE)
_TREE_DEPTH = 250  # libxml2 gives up on a tree soon after this, unless built for huge ones
_PLACE_LENGTH = 3

_GROUPS = frozenset({"ul", "ol", "dl", "table", "p", "nav", "section", "menu"})
_BLOCKS = _GROUPS | {
    *("div", "li", "dt", "dd", "tr", "td", "th", "caption", "pre", "blockquote", "br", "hr"),
    *("h1", "h2", "h3", "h4", "h5", "h6", "main", "article", "aside", "header", "footer"),
    *("form", "fieldset", "legend", "button", "address", "figure", "figcaption", "details"),
    *("summary", "center", "dialog", "body", "noscript"),
}
_UNSHOWN = frozenset(
    {"script", "style", "template", "svg", "select", "textarea", "title", "iframe", "noframes"}
)
_LINK_ATTRIBUTE = {"a": "href", "area": "href", "frame": "src", "iframe": "src"}
_NOTED = _UNSHOWN | set(_LINK_ATTRIBUTE) | {"img", "meta", "link", "base", "html", "rt", "rp"}


class Attributes(Protocol):
    def get(self, name: str, default: Any = None, /) -> Any: ...


@dataclass(slots=True)
class Span:
    """A stretch of `Outline.pieces`."""

    tag: str
    start: int
    end: int = -1
    part: Part = Part.ORDINARY


@dataclass(slots=True)
class Anchor:
    href: str
    start: int
    end: int
    label: str
    """Stands in for the text of a link that has none: its title, or its image's alt text."""
    rel: str
    place: tuple[str, ...]
    group: int


class Outline:
    """A page's text in pieces, with the places of its headings, links and parts among them."""

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self.spans: list[Span] = []
        self.anchors: list[Anchor] = []
        self.title: list[str] = []
        self.head: list[tuple[str, dict[str, str]]] = []
        self.has_scripts = False
        # For each open element: what it began, and the place, group and sink to go back to.
        self._open: list[tuple[Span | Anchor | None, tuple[str, ...], int, list[str]] | None] = []
        self._place: tuple[str, ...] = ()
        self._group = self._groups = 0
        self._sink = self.pieces

    @classmethod
    def of(cls, html: str) -> "Outline":
        html = _END_OF_PAGE.sub("", html).replace(BREAK, " ").replace("\0", "")
        outline = cls()
        # Without the type, parsel takes XHTML for XML and finds no links in it.
        if outline._walk(Selector(text=html, type="html").root):
            return outline
        outline = cls()
        parser = etree.HTMLParser(target=_Stream(outline), huge_tree=True, encoding="utf-8")  # type: ignore[call-arg,arg-type]
        etree.fromstring(html.encode(errors="replace"), parser)
        return outline

    def _walk(self, root: Any) -> bool:
        """Read a parsed tree. Return False if it is so deep that it may have been cut short."""
        start, end, opened = self.start, self.end, self._open
        events = ("start", "end", "comment", "pi")
        for event, element in etree.iterwalk(root, events):
            if event == "start":
                tag = element.tag
                if tag in _BLOCKS or tag in _NOTED:
                    start(tag, element)
                    if len(opened) > _TREE_DEPTH:
                        return False
                else:
                    opened.append(None)
                text = element.text
            else:
                if event == "end":
                    end()
                text = element.tail
            if text:
                self._sink.append(text)
        return len(root.getroottree().parser.error_log.filter_from_fatals()) == 0

    def start(self, tag: str, attributes: Attributes) -> None:
        before = self._place, self._group, self._sink
        begun: Span | Anchor | None = None
        if tag in _BLOCKS:
            begun = self._start_block(tag, attributes)
        elif tag in _NOTED:
            begun = self._start_noted(tag, attributes)
        else:
            self._open.append(None)
            return
        self._open.append((begun, *before))

    def end(self) -> None:
        if (opened := self._open.pop()) is None:
            return
        begun, place, self._group, self._sink = opened
        if begun is not None:
            begun.end = len(self.pieces)
        if place is not self._place:
            self._place = place
            self._sink.append(BREAK)

    def data(self, text: str) -> None:
        self._sink.append(text)

    def _start_block(self, tag: str, attributes: Attributes) -> Span | None:
        self._sink.append(BREAK)
        classes = attributes.get("class", "")
        step = f"{tag}.{classes.partition(' ')[0]}" if classes else tag
        self._place = (*self._place[1 - _PLACE_LENGTH :], step)
        if tag in _GROUPS:
            self._group = self._groups = self._groups + 1
        part = part_of(tag, attributes.get("role", ""), f"{classes} {attributes.get('id', '')}")
        if part is Part.ORDINARY and tag not in HEADINGS:
            return None
        self.spans.append(span := Span(tag, len(self.pieces), part=part))
        return span

    def _start_noted(self, tag: str, attributes: Attributes) -> Anchor | None:
        anchor = None
        if tag in _LINK_ATTRIBUTE:
            if (href := attributes.get(_LINK_ATTRIBUTE[tag])) is not None:
                at, get = len(self.pieces), attributes.get
                label = get("title") or get("aria-label") or get("alt", "")
                anchor = Anchor(href, at, at, label, get("rel", ""), self._place, self._group)
                self.anchors.append(anchor)
        elif tag == "img":
            if self.anchors and self.anchors[-1].start == self.anchors[-1].end == len(self.pieces):
                self.anchors[-1].label = self.anchors[-1].label or attributes.get("alt", "")
        elif tag in ("meta", "link", "base", "html"):
            names = ("name", "content", "http-equiv", "rel", "href", "lang", "xml:lang")
            self.head.append((tag, {name: attributes.get(name, "") for name in names}))
        if tag == "title" and not self.title and self._sink is self.pieces:
            self._sink = self.title
        elif tag in _UNSHOWN or tag in ("rt", "rp"):  # ruby glosses would split their words
            self._sink = []
            self.has_scripts |= tag == "script"
        return anchor


class _Stream:
    """Feeds an outline straight from the parser, which then has no limit on depth."""

    def __init__(self, outline: Outline) -> None:
        self._outline = outline

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._outline.start(tag, dict(attributes))

    def end(self, tag: str) -> None:
        self._outline.end()

    def data(self, text: str) -> None:
        self._outline.data(text)

    def close(self) -> None:
        pass
