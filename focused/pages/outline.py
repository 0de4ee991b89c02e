"""One walk over a page's elements, which notes its text and where everything stands in it."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from focused.pages import tree
from focused.pages.furniture import Part, part_of

BREAK = "\x1e"
"""Ends a block of text. It is white space to `str.split`, and is removed from pages beforehand."""

HEADINGS = ("h1", "h2", "h3", "h4")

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
    | {"rt", "rp"}  # ruby glosses would split their words
)
# With no attributes, only these blocks matter beyond ending a line.
_TELLING = frozenset({*HEADINGS, "main", "article", "nav", "aside", "header", "footer", "noscript"})
_LINK_ATTRIBUTE = {"a": "href", "area": "href", "frame": "src", "iframe": "src"}
_NOTED = _UNSHOWN | set(_LINK_ATTRIBUTE) | {"img", "meta", "link", "base", "html"}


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
    place: list[str]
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
        self._place: list[str] = []
        self._groups = 0

    @classmethod
    def of(cls, html: str) -> "Outline":
        html = html.replace(BREAK, " ").replace("\0", "")
        if (root := tree.parse(html)) is not None:
            with suppress(RecursionError):
                return cls()._read([root])
        return cls()._read([tree.parse_shallow(html)])

    def _read(self, roots: list[Any]) -> "Outline":
        self._walk(roots, self.pieces, 0)
        return self

    def _walk(self, elements: Any, sink: list[str], group: int) -> None:
        """Put the text of some siblings into `sink`. Most of a page's time goes here."""
        write, pieces, place = sink.append, self.pieces, self._place
        for element in elements:
            tag = element.tag
            begun: Span | Anchor | None = None
            if tag in _BLOCKS:
                if not sink or sink[-1] is not BREAK:
                    write(BREAK)
                begun = self._start_block(tag, element)
                inner_group = group
                if tag in _GROUPS:
                    inner_group = self._groups = self._groups + 1
                if (text := element.text) and not text.isspace():
                    write(text)
                if len(element):
                    self._walk(element, sink, inner_group)
                if begun:
                    begun.end = len(pieces)
                place.pop()
                write(BREAK)
                if (text := element.tail) and not text.isspace():
                    write(text)
                continue
            if type(tag) is str:  # a comment's is not
                inner = sink
                if tag in _NOTED:
                    begun = self._note(tag, element, group)
                    if tag in _UNSHOWN:
                        is_title = tag == "title" and sink is pieces and not self.title
                        inner = self.title if is_title else []
                if text := element.text:
                    inner.append(text)
                if len(element):
                    self._walk(element, inner, group)
                if begun:
                    begun.end = len(pieces)
            if text := element.tail:
                write(text)

    def _start_block(self, tag: str, element: Any) -> Span | None:
        names = element.keys()
        if not names and tag not in _TELLING:
            self._place.append(tag)
            return None
        get = element.get
        step, part = _judge(
            tag,
            get("class") if "class" in names else "",
            get("role") if "role" in names else "",
            get("id") if "id" in names else "",
        )
        self._place.append(step)
        if part is None:
            return None
        self.spans.append(span := Span(tag, len(self.pieces), part=part))
        return span

    def _note(self, tag: str, element: Any, group: int) -> Anchor | None:
        at = len(self.pieces)
        if tag in _LINK_ATTRIBUTE:
            found = dict(element.items())
            if (href := found.get(_LINK_ATTRIBUTE[tag])) is not None:
                label = found.get("title") or found.get("aria-label") or found.get("alt", "")
                place = self._place[-_PLACE_LENGTH:]
                anchor = Anchor(href, at, at, label, found.get("rel", ""), place, group)
                self.anchors.append(anchor)
                return anchor
        elif tag == "img":
            if self.anchors and self.anchors[-1].start == self.anchors[-1].end == at:
                self.anchors[-1].label = self.anchors[-1].label or element.get("alt", "")
        elif tag in ("meta", "link", "base", "html"):
            self.head.append((tag, defaultdict(str, element.items())))
        elif tag == "script":
            self.has_scripts = True
        return None


@lru_cache(maxsize=8192)
def _judge(tag: str, classes: str, role: str, name: str) -> tuple[str, Part | None]:
    """Return a block's step in a place, and its part if that or the block is worth noting."""
    step = f"{tag}.{classes.partition(' ')[0]}" if classes else tag
    part = part_of(tag, role, f"{classes} {name}")
    return step, None if part is Part.ORDINARY and tag not in HEADINGS else part
