"""A page as a browser parses it, flattened in one walk into blocks, lines of text and anchors."""

from collections.abc import Iterator
from dataclasses import dataclass

import turbohtml
from turbohtml import Element, Text

from focused.extract.plain import tidy
from focused.net.urls import encode_query, resolver

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})

_BLOCKS = HEADINGS | {
    *("div", "p", "pre", "blockquote", "address", "center", "hr", "figure", "figcaption"),
    *("ul", "ol", "menu", "li", "dl", "dt", "dd", "table", "tr", "td", "th", "caption"),
    *("body", "main", "article", "section", "nav", "aside", "header", "footer", "hgroup"),
    *("form", "fieldset", "legend", "button", "details", "summary", "dialog", "noscript"),
}
_ADDRESS = {"a": "href", "area": "href", "frame": "src", "iframe": "src"}
# Ruby glosses would split their words, and a formula's annotation repeats it.
_UNSHOWN = (
    "head, script, style, template, select, datalist, title, noframes, rt, rp, "
    "annotation, svg:not(:has(a)), video, audio"
)
_HIDDEN = (
    "span:is([hidden], [aria-hidden=true], [style*='display:none' i], [style*='display: none' i], "
    ".sr-only, .visually-hidden, .screen-reader-text, .mw-editsection), a.headerlink"
)
_FOLDED = 80
"""Hidden text that is longer than this is there to be unfolded."""
_MAX_HREF = 10_000


@dataclass(slots=True, eq=False)
class Block:
    """An element that starts a new line."""

    element: Element
    tag: str
    parent: "Block | None"
    index: int
    first: int
    stop: int = 0
    """It and the blocks within it are `Outline.blocks[index:stop]`."""
    last: int = 0
    """Its text is `Outline.lines[first:last]`."""

    def holds(self, other: "Block") -> bool:
        return self.index <= other.index < self.stop

    def ancestors(self) -> Iterator["Block"]:
        """Yield this block, then those around it."""
        block: Block | None = self
        while block:
            yield block
            block = block.parent


@dataclass(slots=True, eq=False)
class Anchor:
    element: Element
    href: str
    url: str | None
    block: Block
    line: int
    pieces: list[str]
    """The text of its line, of which its own is `pieces[start:end]`."""
    start: int
    end: int = 0
    text: str = ""


@dataclass(slots=True, eq=False)
class Line:
    text: str
    block: Block
    size: int
    """Its length, in letters of an alphabet."""
    linked: float
    """The share of it that links lead away from."""
    anchor: Anchor | None
    """Its longest link."""


def parse(html: str) -> turbohtml.Document:
    return turbohtml.parse(html, positions=False, allow_declarative_shadow_roots=False)


class Outline:
    """A page's blocks, lines and anchors, each in page order. What is never shown leaves `tree`."""

    def __init__(self, tree: turbohtml.Document, url: str, base: str, encoding: str) -> None:
        self.tree, self.url, self.base = tree, url, base
        self.blocks: list[Block] = []
        self.lines: list[Line] = []
        self.anchors: list[Anchor] = []
        self._encoding = "" if encoding.startswith("utf") else encoding
        self._resolve = resolver(self.base)
        self._pieces: list[str] = []
        self._linked = 0
        self._longest: Anchor | None = None
        self._open: Anchor | None = None

        tree.remove(_UNSHOWN)
        for hidden in tree.select(_HIDDEN):
            is_label = hidden.tag == "span" and hidden.closest("a")
            if len(hidden.text) < _FOLDED and not is_label and not hidden.select_one("a, img"):
                hidden.extract()
        assert tree.root
        self.root = Block(tree.root, "html", None, 0, 0)
        self.blocks.append(self.root)
        self._walk(tree.root, self.root)
        self._end_line(self.root)
        self.root.stop, self.root.last = len(self.blocks), len(self.lines)
        self.headings = [b for b in self.blocks if b.tag in HEADINGS and b.first < b.last]

    def resolve(self, href: str) -> str | None:
        """Return the URL that a reference on this page leads to, or None."""
        if len(href) > _MAX_HREF:
            return None
        if self._encoding and not href.isascii():
            href = encode_query(href, self._encoding)
        return self._resolve(href)

    def children(self, block: Block) -> Iterator[Block]:
        index = block.index + 1
        while index < block.stop:
            yield (child := self.blocks[index])
            index = child.stop

    def text_of(self, block: Block) -> str:
        """Return the beginning of a block's text, as one line."""
        lines = self.lines[block.first : min(block.last, block.first + 8)]
        return " ".join([line.text for line in lines])

    def _walk(self, element: Element, block: Block) -> None:
        """Read an element's children. Most of a page's time goes here."""
        for node in element:
            if type(node) is Text:
                self._pieces.append(node.data)
            elif type(node) is Element:
                tag = node.tag
                if tag in _BLOCKS or ("-" in tag and node.select_one("div, p")):
                    if self._pieces:
                        self._end_line(block)
                    inner = Block(node, tag, block, len(self.blocks), len(self.lines))
                    self.blocks.append(inner)
                    self._walk(node, inner)
                    if self._pieces:
                        self._end_line(inner)
                    inner.stop, inner.last = len(self.blocks), len(self.lines)
                elif tag in _ADDRESS:
                    outer, anchor = self._open, self._start_anchor(node, tag, block)
                    if tag == "a":
                        self._walk(node, block)
                    if anchor:
                        self._end_anchor(anchor)
                    self._open = outer
                elif tag == "br":
                    self._end_line(block)
                elif tag != "textarea":
                    self._walk(node, block)

    def _start_anchor(self, element: Element, tag: str, block: Block) -> Anchor | None:
        href = element.attr(_ADDRESS[tag])
        if href is None:
            return None
        href, pieces = href.strip(), self._pieces
        url = self.resolve(href.partition("#")[0])
        anchor = Anchor(element, href, url, block, len(self.lines), pieces, len(pieces))
        self.anchors.append(anchor)
        is_within_page = "#" in href and (url == self.url or href[0] == "#")
        self._open = None if is_within_page else anchor
        return anchor

    def _end_anchor(self, anchor: Anchor) -> None:
        pieces = self._pieces
        anchor.end = len(anchor.pieces)
        if anchor.pieces is pieces:
            anchor.text = rest = tidy("".join(pieces[anchor.start :]))
        else:  # it holds blocks
            rest = tidy("".join(pieces))
            lines = self.lines[anchor.line : anchor.line + 8]
            texts = [line.text for line in lines if line.anchor is anchor]
            anchor.text = " ".join([*texts, rest]).strip()
        if self._open and rest:
            self._linked += len(rest) + 1
            if not self._longest or len(rest) > len(self._longest.text):
                self._longest = anchor

    def _end_line(self, block: Block) -> None:
        raw = "".join(self._pieces)
        if not raw.isspace() and (text := tidy(raw)):
            length = len(text)
            # A Chinese, Japanese or Korean character says as much as about three letters.
            size = length * 3 if "\u2e80" <= text[length // 2] <= "\uffef" else length
            if (anchor := self._open) and (anchor.pieces is not self._pieces or not anchor.start):
                self.lines.append(Line(text, block, size, 1.0, anchor))
            else:
                linked = self._linked and min(self._linked / length, 1.0)
                self.lines.append(Line(text, block, size, linked, self._longest))
        self._pieces, self._linked, self._longest = [], 0, None
