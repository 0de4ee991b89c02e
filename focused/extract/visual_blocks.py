"""Find a rendered page's parts by where blocks stand and how they look (Yang and Zhang, 2001).

The browser writes each element's look into an attribute. Here the looks become the tags and roles
that a careful author would have used, and the page is then read like any other.
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from statistics import median
from typing import NamedTuple

import turbohtml
from turbohtml import Element

from focused.extract.kept_blocks import SENTENCE, KeptBlocks
from focused.extract.outline import BLOCKS, Block, Outline

LOOK = "data-focused-look"

_LOOK_FORMAT = re.compile(r"(?:-?\d{1,9} ){6}\w+ \S+")
_MEANINGLESS = ("div", "span")
_LARGER = 1.12
_TALL = 300
_TOP = 40
"""Pixels: the height of a column, and how far down a site's header may begin."""


class Look(NamedTuple):
    """A box in pixels, and the type of the first text in it."""

    x: int
    y: int
    width: int
    height: int
    size: int
    weight: int
    flow: str
    """`block`, `inline`, `fixed` or `none`."""
    background: str

    def is_beside(self, other: "Look") -> bool:
        apart = max(self.x, other.x) >= min(self.x + self.width, other.x + other.width) - 5
        return apart and max(self.y, other.y) < min(self.y + self.height, other.y + other.height)


_UNSEEN = Look(0, 0, 0, 0, 0, 0, "none", "")


def mark_visual_blocks(tree: turbohtml.Document, url: str, base: str) -> None:
    """Give tags and roles to the blocks of a page that carries its looks."""
    looks = {}
    for element in tree.select(f"[{LOOK}]"):
        if _LOOK_FORMAT.fullmatch(value := element.attr(LOOK) or ""):
            *numbers, flow, background = value.split()
            looks[element] = Look._make([*map(int, numbers), flow, background])
            if flow == "inline" and element.tag == "div":
                element.tag = "span"
            elif (
                flow != "inline"
                and element.tag not in BLOCKS
                and (element.tag == "span" or "-" in element.tag)
            ):
                element.tag = "div"
    _Page(Outline(tree, url, base, "utf-8", reads_menus=True), looks).mark()


class _Page:
    def __init__(self, outline: Outline, looks: dict[Element, Look]) -> None:
        self._outline, self._looks = outline, looks
        self._selection = KeptBlocks(outline)

    def mark(self) -> None:
        self._mark_side_columns()
        sizes: Counter[int] = Counter()
        for line in self._selection.lines():
            sizes[self._look(line.block).size] += line.size
        body_size = max(sizes, key=sizes.__getitem__, default=0)
        self._mark_bands(self._mark_headings(body_size), body_size)
        for block in self._outline.blocks:
            for run in self._runs(block):
                self._mark_run(run)
        for line in self._outline.lines:
            if line.size >= SENTENCE and line.block.stop == line.block.index + 1:
                _name(line.block, "p")

    def _look(self, block: Block) -> Look:
        return self._looks.get(block.element, _UNSEEN)

    def _children(self, block: Block) -> list[Block]:
        return [child for child in self._outline.children(block) if child.first < child.last]

    def _drop(self, block: Block, role: str) -> None:
        if not block.element.attr("role") and block.tag not in ("main", "article"):
            block.element.attrs["role"] = role
            self._selection.drop(block)

    def _mark_side_columns(self) -> None:
        """Name each narrow column that stands beside a wide one, and each hidden menu."""
        lines = self._outline.lines
        for block in self._outline.blocks:
            children = self._children(block)
            is_page_wide = (block.last - block.first) * 2 > len(lines)
            tallest = sorted(map(self._look, children), key=lambda look: -look.height)[:5]
            for child in children:
                look, own = self._look(child), lines[child.first : child.last]
                if look.flow == "none" and child.element in self._looks:
                    if sum(line.linked for line in own) * 2 > len(own):
                        self._drop(child, "navigation")
                elif (is_page_wide or look.height > _TALL) and child.tag not in ("td", "th", "dt"):
                    wider = (each for each in tallest if each.width > 1.3 * look.width)
                    if any(map(look.is_beside, wider)) and not child.element.select_one("h1"):
                        self._drop(child, "complementary")

    def _mark_headings(self, body_size: int) -> Block | None:
        """Name short lines in large or bold type. Return the largest that is followed by prose."""
        lines, headings = self._selection.lines(), []
        for number, line in enumerate(lines):
            block, look = line.block, self._look(line.block)
            if block.last - block.first > 1 or line.size > 3 * SENTENCE or look.width < 10:
                continue
            if look.size >= body_size * (1.5 if line.text[-1] == "." else _LARGER):
                _name(block, "h2")
                # A site's name is often the largest of all, but a menu follows it.
                following = lines[number + 1 : number + 8]
                if sum(each.size for each in following if each.linked < 0.5) >= 1.5 * SENTENCE:
                    headings.append(block)
            elif look.weight >= 600 and look.size >= body_size and line.size < SENTENCE:
                _name(block, "h4")
        headline = max(headings, key=lambda block: self._look(block).size, default=None)
        if headline and headline.tag in _MEANINGLESS and not self._outline.tree.select_one("h1"):
            is_teaser = self._outline.lines[headline.first].linked > 0.5
            headline.element.tag = "h2" if is_teaser else "h1"
        return headline

    def _mark_bands(self, headline: Block | None, body_size: int) -> None:
        """Go down to the main column, and name what lies over it, above it and beneath it."""
        weigh = self._selection.scale([line.size for line in self._outline.lines])
        block = self._outline.root
        while children := [each for each in self._children(block) if each in self._selection]:
            in_flow = [each for each in children if self._look(each).flow != "fixed"] or children
            holders = [each for each in in_flow if headline and each.holds(headline)]
            main = max(holders or in_flow, key=lambda each: self._look(each).height)
            is_tall = self._look(main).height * 2 > self._look(block).height
            is_bulk = (is_tall or weigh(main) * 4 > weigh(block)) and main.last - main.first > 2
            for other in children:
                look = self._look(other)
                if other is main or look.flow == "none":
                    continue
                is_above = other.index < main.index and (bool(holders) or look.y < _TOP)
                if look.flow == "fixed" and weigh(other) < 3 * sum(map(weigh, in_flow)):
                    self._drop(other, "dialog")
                elif is_bulk and is_above and self._has_links(other):
                    self._drop(other, "navigation")
                elif is_bulk and other is in_flow[-1] and self._is_footer(other, main, body_size):
                    self._drop(other, "contentinfo")
            if not is_bulk:
                break
            block = main

    def _has_links(self, block: Block) -> bool:
        lines = self._outline.lines[block.first : block.last]
        return any(line.linked for line in lines) and all(
            line.size < 2 * SENTENCE or line.linked for line in lines
        )

    def _is_footer(self, last: Block, main: Block, body_size: int) -> bool:
        """Whether a last block is in small print, or a band of another colour."""
        ours, theirs = self._look(main), self._look(last)
        sizes = [
            self._look(line.block).size for line in self._outline.lines[last.first : last.last]
        ]
        is_band = theirs.background != ours.background and theirs.width >= ours.width
        return last.tag in _MEANINGLESS and (is_band or median(sizes) * _LARGER <= body_size)

    def _runs(self, block: Block) -> Iterator[list[Block]]:
        """Yield each run of neighbours that look alike and each hold a link."""
        lines = self._outline.lines

        def kind(child: Block) -> tuple[int, int, bool] | None:
            own, look = lines[child.first : child.last], self._look(child)
            has_link = any(line.linked > 0.7 for line in own[:3])
            return (look.size, look.weight, len(own) > 1) if has_link else None

        for found, alike in groupby(self._children(block), kind):
            run = list(alike)
            widths, heights = zip(*(self._look(child)[2:4] for child in run), strict=True)
            is_even = max(widths) <= 1.2 * min(widths) or max(heights) <= 1.2 * min(heights)
            if found and is_even and len(run) >= 2:
                yield run

    def _mark_run(self, run: list[Block]) -> None:
        """Make a run a list, so that its links are a group. One of a single row is a menu."""
        lines = self._outline.lines
        are_links = all(child.last - child.first == 1 for child in run)
        for child in run:
            if are_links and child.element.tag in _MEANINGLESS:
                child.element.tag = "li"
            elif any(
                line.linked > 0.7 and line.size > 15 for line in lines[child.first : child.last][:3]
            ):
                _name(child, "article")
        if all(child.element.parent == run[0].element.parent for child in run):
            group = run[0].element.wrap_siblings(
                Element("ul" if are_links else "section"), until=run[-1].element
            )
            is_row = all(self._look(child).is_beside(self._look(run[0])) for child in run[1:])
            if are_links and is_row and all(lines[child.first].size < 30 for child in run):
                group.attrs["role"] = "navigation"


def _name(block: Block, tag: str) -> None:
    if block.element.tag in _MEANINGLESS:
        block.element.tag = tag
