"""Find what points to other pages: teasers and lists of links. Only structure is used."""

from collections import defaultdict
from collections.abc import Iterator

from focused.extract.metadata import Head
from focused.extract.outline import Block, Line, Outline

_LINK_LINE = 0.75
_TITLE = 15
"""A shorter link is a name or a label, such as the poster of a forum's message."""
_CARD = 700
_CARD_LINES = 12


class Teasers:
    """The teasers among a page's kept lines."""

    def __init__(self, outline: Outline, head: Head, kept: bytearray, headline: Block | None):
        self._outline, self._head, self._kept, self._headline = outline, head, kept, headline
        self.headed = list(self._under_linked_headings())
        """The lines of each teaser, or of each post in full, whose heading is a link."""
        self.cards = list(self._repeated_cards())
        """The lines of each of a run of small, like blocks that have a link for a title."""

    def _is_title(self, line: Line) -> bool:
        """Whether a line is a link to another page of the site."""
        anchor = line.anchor
        if not anchor or line.linked < _LINK_LINE or not self._kept[line.block.index]:
            return False
        if not self._outline.url.startswith("http"):  # a saved page
            return ":" not in anchor.href or bool(
                anchor.url and self._head.is_elsewhere_on_site(anchor.url)
            )
        return anchor.url is not None and self._head.is_elsewhere_on_site(anchor.url)

    def _under_linked_headings(self) -> Iterator[range]:
        lines = self._outline.lines
        headings = [each for each in self._outline.headings if self._kept[each.index]]
        linked = [
            each
            for each in headings
            if each is not self._headline
            and any(self._is_title(line) for line in lines[each.first : each.last][-2:])
            and (
                each.tag <= "h2"
                or lines[each.last - 1].size >= _TITLE
                or (each.tag == "h3" and " " in lines[each.last - 1].text)
            )
            and "#" not in getattr(lines[each.last - 1].anchor, "href", "")
        ]
        position = {heading: number for number, heading in enumerate(headings)}
        end = 0
        for number, heading in enumerate(linked):
            if heading.first < end:
                continue
            after = linked[number + 1 : number + 40]
            others = [
                self._headline,
                linked[number - 1] if number else None,
                next((each for each in after if each.tag <= heading.tag), None),
            ]
            card = heading
            while (outer := card.parent) and outer.tag not in ("body", "main", "html"):
                if card.tag in ("article", "li") or any(o and outer.holds(o) for o in others):
                    break
                if heading.first - outer.first > 4:
                    break
                card = outer
            start, end = card.first, card.last
            if end == heading.last and card.parent and card.tag not in ("article", "li"):
                # With no block of its own, it reaches to the next heading of its rank.
                following = headings[position[heading] + 1 : position[heading] + 40]
                ends = (each.first for each in following if each.tag <= heading.tag)
                start, end = heading.first, min(next(ends, len(lines)), card.parent.last)
            is_post = (
                heading.tag <= "h2"
                or card.tag == "article"
                or (heading.tag == "h3" and len(linked) > 1)
            )
            if not is_post and sum(line.size for line in lines[start:end]) > _CARD:
                start, end = heading.first, heading.last
            yield range(start, end)

    def _repeated_cards(self) -> Iterator[range]:
        lines = self._outline.lines
        runs: defaultdict[tuple[Block, str], dict[Block, str]] = defaultdict(dict)
        for line in lines:
            if line.linked < _LINK_LINE or line.size < _TITLE or not self._is_title(line):
                continue
            assert line.anchor
            if "#" in line.anchor.href or len(line.anchor.text) * 2 < len(line.text):
                continue
            for block in line.block.ancestors():
                if block.last - block.first > _CARD_LINES or not block.parent:
                    break
                if block.last - block.first > 1 and block.tag not in ("section", "p"):
                    runs[block.parent, block.tag].setdefault(block, line.anchor.href)
        for (parent, _), run in runs.items():
            cards = [
                range(block.first, block.last)
                for block in run
                if sum(line.size for line in lines[block.first : block.last]) <= _CARD
                and not (self._headline and block.holds(self._headline))
            ]
            fill_parent = sum(map(len, cards)) * 2 >= parent.last - parent.first
            if len(set(run.values())) >= 2 and len(cards) >= (2 if fill_parent else 5):
                yield from cards
