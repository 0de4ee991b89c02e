"""A page as a browser parses it, flattened in one walk into blocks, lines of text and anchors."""

from collections.abc import Iterator
from dataclasses import dataclass

import turbohtml
from turbohtml import Element, Text
from turbohtml.clean import collapse_whitespace_node

from focused.extract.plain import tidy
from focused.net.urls import encode_query, resolver

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})

BLOCKS = HEADINGS | {
    *("div", "p", "pre", "blockquote", "address", "center", "hr", "figure", "figcaption"),
    *("ul", "ol", "menu", "li", "dl", "dt", "dd", "table", "tr", "td", "th", "caption"),
    *("body", "main", "article", "section", "nav", "aside", "header", "footer", "hgroup"),
    *("form", "fieldset", "legend", "button", "details", "summary", "dialog", "noscript"),
}
_ADDRESS = {
    "a": "href",
    "area": "href",
    "object": "data",
    **dict.fromkeys(("frame", "iframe", "embed"), "src"),
}
_STRUCTURE = ", ".join([*_ADDRESS, "br", *sorted(BLOCKS), "textarea"])
_FILLERS = frozenset({"div", "li", "button", "p"})
"""Many of these are empty, and no later step need look at those."""
_NOT_TEXT = ", ".join([*_ADDRESS, "img"])
_MENUS = """nav, dialog, aside:not([role], [class*=footnote], [class*=endnote]),
    footer:not([role], article *, main *),
    [role=navigation], [role=menu], [role=menubar], [role=complementary], [role=contentinfo],
    ul:is([class*=menu], [class*=nav]):has(> li > a)"""
# Ruby glosses would split their words.
_UNSHOWN = (
    "head, script, style, template, select, datalist, title, noframes, rt, rp, "
    "svg:not(:has(a)), video, audio, .mw-editsection"
)
_HIDDEN = (
    "span:is([hidden], [aria-hidden=true], [style*='display:none' i], [style*='display: none' i], "
    ".sr-only, .visually-hidden, .screen-reader-text), a.headerlink"
)
_COMMENT_COUNTS = """a:is([href$="#comments"], [href$="#respond"], [href$="#disqus_thread"]),
    span:is([class*=comments], [class*=comment-], [class*=comment_]):not(pre *, code *)"""
_FOLDED = 80
"""Hidden text of this length is kept: it is a folded answer or a tab, and not a label."""
_CARD_LINES = 12
MAX_HREF = 10_000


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

    def first_class(self) -> str:
        return (self.element.attr("class") or "").lstrip().partition(" ")[0]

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
    """The share of its text that is in links to other pages."""
    anchor: Anchor | None
    """Its longest link."""


def as_block(element: Element) -> Element:
    """Return the block for a chosen element: itself, its table, or a new `<div>` around it."""
    if element.tag in ("thead", "tbody", "tfoot"):
        return element.closest("table") or element
    return (
        element if element.tag in BLOCKS or element.tag == "html" else element.wrap(Element("div"))
    )


class Outline:
    """A page's blocks, lines and anchors, each in page order. Hidden parts are cut from `tree`."""

    def __init__(
        self, tree: turbohtml.Document, url: str, base: str, encoding: str, *, reads_menus: bool
    ) -> None:
        """Unless `reads_menus` is set, a menu is one block with anchors but no lines."""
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

        collapse_whitespace_node(tree.remove(_UNSHOWN))
        for hidden in tree.select(_HIDDEN):
            is_label = hidden.tag == "span" and hidden.closest("a")
            if len(hidden.text) < _FOLDED and not is_label and not hidden.select_one("a, img"):
                hidden.extract()
        for count in tree.select(_COMMENT_COUNTS):
            if len(text := count.text) < _FOLDED / 2 and any(map(str.isdigit, text)):
                for element in count.select("a") or [count]:
                    element.clear()
        self.menus = set() if reads_menus else set(tree.select(_MENUS))
        for content in tree.select("main, [role=main], article, h1, [data-focused-note]"):
            self.menus.difference_update(content.ancestors)
        assert tree.root
        self.root = Block(tree.root, "html", None, 0, 0)
        self.blocks.append(self.root)
        self._walk(tree.root, self.root)
        self._end_line(self.root)
        self.root.stop, self.root.last = len(self.blocks), len(self.lines)
        self.headings = [b for b in self.blocks if b.tag in HEADINGS and b.first < b.last]
        for anchor in self.anchors:
            if not anchor.text and anchor.block.tag in ("article", "li"):
                self._link_heading(anchor)

    def resolve(self, href: str) -> str | None:
        """Return the URL that a reference on this page leads to, or None."""
        href = href.partition("#")[0]
        if len(href) > MAX_HREF:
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
        """Read an element's children. This is the hot loop, so selectors skip plain subtrees."""
        blocks, lines = self.blocks, self.lines
        for node in element:
            if type(node) is Text:
                if (text := node.data) != " " or self._pieces:
                    self._pieces.append(text)
            elif type(node) is not Element:
                continue
            elif (tag := node.tag) in BLOCKS or ("-" in tag and node.select_one("div, p")):
                if self._pieces:
                    self._end_line(block)
                inner = Block(node, tag, block, len(blocks), len(lines))
                blocks.append(inner)
                if node in self.menus:
                    self._read_menu(inner)
                elif node.select_one(_STRUCTURE):
                    self._walk(node, inner)
                    if self._pieces:
                        self._end_line(inner)
                elif text := tidy(node.text):
                    lines.append(Line(text, inner, _size(text), bool(self._open), self._open))
                inner.stop, inner.last = len(blocks), len(lines)
                is_empty = inner.last == inner.first and inner.stop == inner.index + 1
                if is_empty and tag in _FILLERS and not node.select_one(_NOT_TEXT):
                    blocks.pop()
            elif tag in _ADDRESS:
                outer, anchor = self._open, self._start_anchor(node, tag, block)
                if tag == "object":  # what it holds is shown in its place, and is no link's text
                    self._open, anchor = outer, None
                    self._walk(node, block)
                elif tag == "a" and node.select_one(_STRUCTURE):
                    self._walk(node, block)
                elif tag == "a":
                    self._pieces.append(node.text)
                if anchor:
                    self._end_anchor(anchor)
                self._open = outer
            elif tag == "br":
                self._end_line(block)
            elif node.select_one(_STRUCTURE):
                self._walk(node, block)
            elif tag != "textarea":
                self._pieces.append(node.text)

    def _link_heading(self, overlay: Anchor) -> None:
        """Give a card's heading to the empty link that styles stretch over the whole card."""
        card = overlay.block
        if card.last - card.first > _CARD_LINES or overlay.element.select_one("*"):
            return
        for number in range(card.first, min(card.first + 3, card.last)):
            line = self.lines[number]
            if line.block.tag in ("h2", "h3", "h4") and not line.anchor:
                line.anchor, line.linked = overlay, 1.0
                overlay.text, overlay.line = line.text, number
                return

    def _read_menu(self, menu: Block) -> None:
        for element in menu.element.select("a[href], area[href]"):
            href = (element.attr("href") or "").strip()
            if not href.startswith("#"):
                url, text = self.resolve(href), tidy(element.text)
                self.anchors.append(Anchor(element, href, url, menu, menu.first, [], 0, 0, text))

    def _start_anchor(self, element: Element, tag: str, block: Block) -> Anchor | None:
        href = element.attr(_ADDRESS[tag])
        if href is None or (href := href.strip()).startswith("#"):
            return None
        url, pieces = self.resolve(href), self._pieces
        if url == self.url and "#" in href:
            return None
        self._open = Anchor(element, href, url, block, len(self.lines), pieces, len(pieces))
        self.anchors.append(self._open)
        return self._open

    def _end_anchor(self, anchor: Anchor) -> None:
        pieces = self._pieces
        anchor.end = len(anchor.pieces)
        if anchor.pieces is pieces and len(self.lines) == anchor.line:
            anchor.text = rest = tidy("".join(pieces[anchor.start :]))
        else:  # it holds blocks
            rest = tidy("".join(pieces))
            lines = self.lines[anchor.line : anchor.line + 8]
            texts = [line.text for line in lines if line.anchor is anchor]
            anchor.text = " ".join([*texts, rest]).strip()
        if rest:
            self._linked += len(rest) + 1
            if not self._longest or len(rest) > len(self._longest.text):
                self._longest = anchor

    def _end_line(self, block: Block) -> None:
        pieces, anchor = self._pieces, self._open
        if text := tidy("".join(pieces)):
            if anchor and (anchor.pieces is not pieces or not anchor.start):
                linked = 1.0
            else:
                linked, anchor = min(self._linked / len(text), 1.0), self._longest
            self.lines.append(Line(text, block, _size(text), linked, anchor))
        self._pieces, self._linked, self._longest = [], 0, None


def _size(text: str) -> int:
    """Return a text's length, with a Chinese, Japanese or Korean character as three letters."""
    return len(text) * 3 if "\u2e80" <= text[len(text) // 2] <= "\uffef" else len(text)
