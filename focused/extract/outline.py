"""One walk over a page's elements, which notes its text and where everything stands in it."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from focused.extract import tree
from focused.extract.boilerplate import Part, part_of
from focused.extract.plain import BREAK

HEADINGS = ("h1", "h2", "h3", "h4")

Place = tuple[str, str, str]
"""The three blocks around a spot, outermost first: `("div.toc", "ul", "li")`."""

_GROUPS = frozenset({"ul", "ol", "dl", "table", "p", "nav", "section", "menu"})
_BLOCKS = _GROUPS | {
    *("div", "li", "dt", "dd", "tr", "td", "th", "caption", "pre", "blockquote", "br", "hr"),
    *("h1", "h2", "h3", "h4", "h5", "h6", "main", "article", "aside", "header", "footer"),
    *("form", "fieldset", "legend", "button", "address", "figure", "figcaption", "details"),
    *("summary", "center", "dialog", "body", "noscript"),
}
_UNSHOWN = frozenset(
    {"script", "style", "template", "svg", "select", "textarea", "title", "iframe", "noframes"}
    | {"rt", "rp"}  # ruby glosses would split their words
)
# With no attributes, only these blocks matter beyond ending a line.
_TELLING = frozenset({*HEADINGS, "main", "article", "nav", "aside", "header", "footer", "noscript"})
_LINK_ATTRIBUTE = {"a": "href", "area": "href", "frame": "src", "iframe": "src"}
_NOTED = frozenset({"img", "script", "meta", "link", "base", "html"})
_ONLY_CLASS = ["class"]


@dataclass(slots=True)
class Span:
    """A stretch of `Outline.pieces`."""

    tag: str
    start: int
    end: int = -1
    part: Part = Part.ORDINARY


@dataclass(slots=True)
class Anchor:
    element: Any
    href: str
    start: int
    end: int
    place: Place
    group: int
    image_text: str = ""

    @property
    def label(self) -> str:
        """Stands in for the text of a link that has none."""
        get = self.element.get
        return get("title") or get("aria-label") or get("alt") or self.image_text


class Outline:
    """A page's text in pieces, with the places of its headings, links and parts among them."""

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self.spans: list[Span] = []
        self.anchors: list[Anchor] = []
        self.title: list[str] = []
        self.head: list[tuple[str, dict[str, str]]] = []
        self.has_scripts = False
        self._groups = 0

    @classmethod
    def of(cls, html: str) -> "Outline":
        html = html.replace(BREAK, " ").replace("\0", "")
        if (root := tree.parse(html)) is not None:
            with suppress(RecursionError):
                return cls()._read([root])
        return cls()._read([tree.parse_shallow(html)])

    def _read(self, roots: list[Any]) -> "Outline":
        self._walk(roots, self.pieces, ("", "", ""), 0)
        return self

    def _walk(self, elements: Any, sink: list[str], place: Place, group: int) -> None:
        """Put the text of some siblings into `sink`. Most of a page's time goes here."""
        pieces = self.pieces
        for element in elements:
            tag = element.tag
            if tag in _BLOCKS:
                if not sink or sink[-1] is not BREAK:
                    sink.append(BREAK)
                step, span = tag, None
                if (names := element.keys()) or tag in _TELLING:
                    if names == _ONLY_CLASS:
                        step, part = _judge(tag, element.get("class"))
                    else:
                        get = element.get
                        step, part = _judge(tag, get("class", ""), get("role", ""), get("id", ""))
                    if part is not None:
                        self.spans.append(span := Span(tag, len(pieces), part=part))
                inner_group = group
                if tag in _GROUPS:
                    inner_group = self._groups = self._groups + 1
                if (text := element.text) and not text.isspace():
                    sink.append(text)
                if len(element):
                    self._walk(element, sink, (place[1], place[2], step), inner_group)
                if span:
                    span.end = len(pieces)
                sink.append(BREAK)
                if (text := element.tail) and not text.isspace():
                    sink.append(text)
                continue
            if type(tag) is str:  # a comment's is not
                inner, anchor = sink, None
                if tag in _LINK_ATTRIBUTE:
                    if (href := element.get(_LINK_ATTRIBUTE[tag])) is not None:
                        at = len(pieces)
                        self.anchors.append(anchor := Anchor(element, href, at, at, place, group))
                elif tag in _NOTED:
                    self._note(tag, element)
                if tag in _UNSHOWN:
                    is_title = tag == "title" and sink is pieces and not self.title
                    inner = self.title if is_title else []
                if text := element.text:
                    inner.append(text)
                if len(element):
                    self._walk(element, inner, place, group)
                if anchor:
                    anchor.end = len(pieces)
            if text := element.tail:
                sink.append(text)

    def _note(self, tag: str, element: Any) -> None:
        if tag == "script":
            self.has_scripts = True
        elif tag != "img":
            self.head.append((tag, defaultdict(str, element.items())))
        elif self.anchors and (link := self.anchors[-1]).start == link.end == len(self.pieces):
            link.image_text = link.image_text or element.get("alt", "")


@lru_cache(maxsize=8192)
def _judge(tag: str, classes: str, role: str = "", name: str = "") -> tuple[str, Part | None]:
    """Return a block's step in a place, and its part if that or the block is worth noting."""
    step = f"{tag}.{classes.partition(' ')[0]}" if classes else tag
    part = part_of(tag, role, f"{classes} {name}")
    return step, None if part is Part.ORDINARY and tag not in HEADINGS else part
