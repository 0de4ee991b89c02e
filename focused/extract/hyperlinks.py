"""The links of a whole page, each with its anchor text and its surroundings."""

import re
from bisect import bisect_right

from focused.extract.document import Link
from focused.extract.main_content import MainContent
from focused.extract.outline import Anchor, Block, Outline
from focused.extract.plain import MAX_LINKS, tidy
from focused.net.urls import has_other_scheme

_CONTEXT = 100
_MAX_ANCHOR = 300
_GROUPS = frozenset({"ul", "ol", "dl", "table", "p", "nav", "section", "menu"})
_NEXT = re.compile(
    r"""\W* (?: (?: next | older | nächste | ältere | vorherige | p[aá]gina | page | articles )
                \s \w+ (?: \s \w+ )? (?<! \s post ) (?<! \s article )
              | next | older | weiter | suivante? | siguiente | próxim[ao] | seguinte
              | successiv[ao] | avanti | volgende | nästa | neste | næste | następna | další
              | далее | следующая | 下一页 | 下一頁 | 次へ | 次のページ | 다음 ) \W*""",
    re.IGNORECASE | re.VERBOSE,
)


class LinkReader:
    """Merges a page's anchors into one `Link` for each URL."""

    def __init__(self, outline: Outline, content: MainContent) -> None:
        self._outline, self._content = outline, content
        self._headings = [
            each for each in outline.headings if each.tag <= "h4" and content.linking[each.index]
        ]
        self._heading_starts = [heading.first for heading in self._headings]
        self._places: dict[Block | None, tuple[str, str, str, int]] = {None: ("", "", "", 0)}
        self.links: dict[str, Link] = {}
        self.bad_links = 0
        malformed = set()
        for anchor in outline.anchors:
            if anchor.url is None:
                if outline.base and not has_other_scheme(anchor.href):
                    malformed.add(anchor.href)
            elif "#" not in anchor.href or anchor.url != outline.url:
                self._add(anchor, anchor.url)
        self.bad_links += len(malformed)

    def _add(self, anchor: Anchor, url: str) -> None:
        attr = anchor.element.attr
        text = anchor.text[:_MAX_ANCHOR] or _label(anchor)
        in_content = bool(self._content.linking[anchor.block.index])
        relations = (attr("rel") or "").lower()
        nofollow = "nofollow" in relations
        if link := self.links.get(url):
            link.nofollow = link.nofollow and nofollow
            if len(link.anchor) < _MAX_ANCHOR and text not in link.anchor:
                link.anchor = f"{link.anchor} {text}".lstrip()
            is_best_place = in_content and not link.in_content
        elif len(self.links) == MAX_LINKS:
            self.bad_links += 1
            return
        else:
            link = self.links[url] = Link(url, text, nofollow=nofollow)
            is_best_place = True
        link.hreflang = link.hreflang or attr("hreflang") or ""
        link.is_next = link.is_next or "next" in relations or self._turns_page(anchor, text)
        if is_best_place:
            *steps, link.group = self._place(anchor.block)
            link.in_content, link.place = in_content, " ".join(steps).lstrip()
            if in_content:
                link.context = _context(anchor) or self._caption(anchor)
                link.heading = self._heading_above(anchor)

    def _turns_page(self, anchor: Anchor, text: str) -> bool:
        """Whether a link is a pager's next, by its words, or by its number on a listing."""
        if len(text) < 30 and _NEXT.fullmatch(text):
            return True
        if not self._content.is_listing or len(text) > 30:
            return False
        if text in ("»", "›", "→", ">") or "next" in (anchor.element.attr("class") or ""):
            return True
        if not text.isdecimal():
            return False
        # The present page is the one number of a pager that is not a link.
        element = anchor.element if anchor.block.tag != "li" else anchor.block.element
        before = next((node for node in element.previous_siblings if node.text.strip()), None)
        return (
            before is not None
            and before.text.strip() == str(int(text) - 1)
            and "href=" not in before.html
        )

    def _place(self, block: Block | None) -> tuple[str, str, str, int]:
        """Return the three blocks around a spot, outermost first, and the number of its group."""
        place = self._places.get(block)
        if place is None:
            assert block
            _, outer, inner, group = self._place(block.parent)
            name = (block.element.attr("class") or "").partition(" ")[0]
            step = f"{block.tag}.{name}" if name else block.tag if block.parent else ""
            place = outer, inner, step, block.index if block.tag in _GROUPS else group
            self._places[block] = place
        return place

    def _caption(self, anchor: Anchor) -> str:
        """Return the line that follows a link which is a line of its own, unless it is a link."""
        for line in self._outline.lines[anchor.line + 1 : anchor.line + 2]:
            text = line.text
            if line.anchor and line.anchor is not anchor:
                text = text.partition(line.anchor.text)[0].strip() if line.linked < 1 else ""
            return text if len(text) <= _CONTEXT else text[:_CONTEXT].rpartition(" ")[0]
        return ""

    def _heading_above(self, anchor: Anchor) -> str:
        above = bisect_right(self._heading_starts, anchor.line)
        return self._outline.lines[self._heading_starts[above - 1]].text[:_CONTEXT] if above else ""


def _label(anchor: Anchor) -> str:
    """Return what stands in for the text of a link that has none."""
    attr = anchor.element.attr
    label = attr("title") or attr("aria-label") or attr("alt")
    if not label and (image := anchor.element.select_one("img[alt]")):
        label = image.attr("alt")
    return tidy(label[:_MAX_ANCHOR]) if label else ""


def _context(anchor: Anchor) -> str:
    """Return the text beside a link within its line, less the words that the cut splits."""
    pieces = anchor.pieces
    if len(pieces) == anchor.end - anchor.start:
        return ""
    before = "".join(pieces[max(anchor.start - 12, 0) : anchor.start])
    after = "".join(pieces[anchor.end : anchor.end + 12])
    if len(before) > _CONTEXT:
        before = before[-_CONTEXT:].partition(" ")[2]
    if len(after) > _CONTEXT:
        after = after[:_CONTEXT].rpartition(" ")[0]
    return tidy(f"{before} {after}")
