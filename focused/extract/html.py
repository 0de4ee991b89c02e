"""An HTML page as a `Document`: its own content, and the links of the whole page."""

import re
from bisect import bisect_left, bisect_right
from itertools import accumulate, compress

from focused.extract.boilerplate import Part
from focused.extract.document import Document, Link
from focused.extract.outline import HEADINGS, Outline, Span
from focused.extract.plain import BREAK, MAX_LINKS, tidy, tidy_blocks
from focused.net.urls import encode_query, has_other_scheme, resolve, resolver

ROBOT_NAMES = ("robots", "focusedbot")
_CONTEXT = 100
_MAX_ANCHOR = 300
_MAX_HEADING = 1000
_MAX_HREF = 10_000
_SCRIPTED_TEXT = 200
_REFRESH = re.compile(r"""\s*(\d{1,9})[\d.]*\s*[;,]\s*(?:url\s*=\s*)?["']?([^"']+)""", re.I)
_MAX_REFRESH_WAIT = 10


def read_html(html: str, url: str = "", encoding: str = "utf-8") -> Document:
    return _Reading(Outline.of(html), url, encoding).document()


class _Reading:
    def __init__(self, outline: Outline, url: str, encoding: str) -> None:
        self.outline = outline
        self.url = url
        self.encoding = "" if encoding.startswith("utf") else encoding
        self.whole_text = "".join(outline.pieces)
        self.offsets = [0, *accumulate(map(len, outline.pieces))]
        self.anchor_starts = [anchor.start for anchor in outline.anchors]
        self.is_content = self._find_content()
        self.headings = [
            span for span in outline.spans if span.tag in HEADINGS and self.is_content[span.start]
        ]
        self.heading_starts = [span.start for span in self.headings]
        self.heading_texts = {0: ""}
        """By the number of headings above a link, the last one's text."""
        bases = (found["href"] for tag, found in outline.head if tag == "base" and found["href"])
        self.base = resolve(next(bases, ""), url) or url
        self.resolve = resolver(self.base)

    def document(self) -> Document:
        content = "".join(compress(self.outline.pieces, self.is_content))
        document = Document(
            url=self.url,
            title=tidy("".join(self.outline.title))[:_MAX_HEADING],
            h1=self._headings("h1"),
            h2=self._headings("h2"),
            text=tidy_blocks(content),
        )
        document.looks_scripted = self.outline.has_scripts and len(document.text) < _SCRIPTED_TEXT
        self._read_head(document)
        self._read_links(document)
        return document

    def _find_content(self) -> bytearray:
        """Mark each piece of text as content (1) or furniture (0)."""
        spans = self.outline.spans
        mains = [span.start for span in spans if span.part is Part.MAIN]
        h1s = [span for span in spans if span.tag == "h1"]
        h1_starts = [span.start for span in h1s]
        offsets, anchors = self.offsets, self.outline.anchors
        linked = [0, *accumulate([offsets[each.end] - offsets[each.start] for each in anchors])]
        all_prose = len(self.whole_text) - linked[-1]

        def within(starts: list[int], span: Span) -> slice:
            return slice(bisect_left(starts, span.start), bisect_left(starts, span.end))

        def holds(starts: list[int], span: Span) -> bool:
            found = within(starts, span)
            return bool(found.start < found.stop)

        def wraps_content(span: Span) -> bool:
            inside = within(self.anchor_starts, span)
            prose = (
                offsets[span.end] - offsets[span.start] - linked[inside.stop] + linked[inside.start]
            )
            if prose * 2 <= all_prose:
                return False
            return holds(h1_starts, span) or holds(mains, span) or prose > 10 * _SCRIPTED_TEXT

        declared = [
            span.start for span in spans if span.part is Part.MAIN and span.tag != "article"
        ]
        is_content = bytearray(b"\1") * (len(self.outline.pieces) + 1)
        main_end = furniture_end = 0
        for span in spans:
            if span.start < furniture_end or span.part is Part.ORDINARY:
                continue
            if span.part is Part.MAIN:
                main_end = max(main_end, span.end)
            elif not (
                holds(declared, span)  # an unclosed <nav>, or a wrapper
                or (span.part is Part.MASTHEAD and span.start < main_end)
                or (span.part is not Part.FURNITURE and wraps_content(span))
            ):
                furniture_end = span.end
                is_content[span.start : span.end] = bytes(span.end - span.start)
                if span.part is Part.MASTHEAD:
                    for h1 in h1s[within(h1_starts, span)][:1]:
                        is_content[h1.start : h1.end + 1] = b"\1" * (h1.end + 1 - h1.start)
        return is_content

    def _text(self, start: int, end: int, limit: int) -> str:
        begin, finish = self.offsets[start], self.offsets[end]
        if finish - begin <= limit:
            return tidy(self.whole_text[begin:finish])
        return tidy(self.whole_text[begin : min(finish, begin + 4 * limit)])[:limit]

    def _headings(self, tag: str) -> list[str]:
        headings = (
            self._text(span.start, span.end, _MAX_HEADING).removesuffix("¶").strip()
            for span in self.headings
            if span.tag == tag
        )
        return [heading for heading in headings if heading]

    def _read_head(self, document: Document) -> None:
        canonicals = set()
        for tag, found in self.outline.head:
            header = found["http-equiv"].lower()
            if tag == "html":
                document.language = document.language or found["lang"] or found["xml:lang"]
            elif tag == "link" and "canonical" in found["rel"].lower().split():
                canonicals.add(self._resolve(found["href"]) or "")
            elif found["name"].strip().lower() in ROBOT_NAMES:
                document.robots |= robot_directives(found["content"])
            elif header == "content-language":
                document.language = document.language or found["content"]
            elif header == "refresh" and (refresh := _REFRESH.match(found["content"])):
                is_only_a_signpost = len(document.text) < 2 * _SCRIPTED_TEXT
                if int(refresh[1]) <= _MAX_REFRESH_WAIT and is_only_a_signpost:
                    document.refresh = self._resolve(refresh[2]) or ""
        if len(canonicals) == 1:  # several that differ say nothing
            document.canonical = canonicals.pop()

    def _resolve(self, href: str) -> str | None:
        if self.encoding and not href.isascii():
            href = encode_query(href, self.encoding)
        return self.resolve(href)

    def _read_links(self, document: Document) -> None:
        links: dict[str, Link] = {}
        resolved: dict[str, str | None] = {}
        for anchor in self.outline.anchors:
            href, mark, _ = anchor.href.partition("#")
            if mark and not href and self.base == self.url:
                continue
            if href not in resolved:
                resolved[href] = self._resolve(href) if len(href) <= _MAX_HREF else None
                if resolved[href] is None and self.base and not has_other_scheme(href):
                    document.bad_links += 1
            if (url := resolved[href]) is None or (mark and url == self.url):
                continue
            text = self._text(anchor.start, anchor.end, _MAX_ANCHOR)
            text = text or tidy(anchor.label[:_MAX_ANCHOR])
            in_content = bool(self.is_content[anchor.start])
            nofollow = "nofollow" in anchor.element.get("rel", "").lower()
            if earlier := links.get(url):
                nofollow = earlier.nofollow = earlier.nofollow and nofollow
                if len(earlier.anchor) < _MAX_ANCHOR and text not in earlier.anchor:
                    earlier.anchor = f"{earlier.anchor} {text}".lstrip()
                if earlier.in_content or not in_content:
                    continue
                text = earlier.anchor
            elif len(links) == MAX_LINKS:
                document.bad_links += 1
                continue
            place = " ".join(anchor.place).lstrip()
            links[url] = link = Link(url, text, "", in_content, place, anchor.group, nofollow)
            if in_content:
                link.context = self._context(anchor.start, anchor.end) or self._caption(anchor.end)
                link.heading = self._heading_above(anchor.start)
        document.links = list(links.values())

    def _context(self, start: int, end: int) -> str:
        """Return the text beside a link within its block, less the words that the cut splits."""
        begin, finish = self.offsets[start], self.offsets[end]
        _, bounded, before = self.whole_text[max(begin - _CONTEXT, 0) : begin].rpartition(BREAK)
        if not bounded:
            before = before.partition(" ")[2]
        after, bounded, _ = self.whole_text[finish : finish + _CONTEXT].partition(BREAK)
        if not bounded:
            after = after.rpartition(" ")[0]
        return tidy(f"{before} {after}") if before or after else ""

    def _caption(self, end: int) -> str:
        """Return the words that follow a link which is a block of its own, up to the next link."""
        following = bisect_left(self.anchor_starts, end)
        (stop,) = self.anchor_starts[following : following + 1] or [len(self.outline.pieces)]
        begin = self.offsets[end]
        after = self.whole_text[begin : min(self.offsets[stop], begin + 3 * _CONTEXT)]
        caption = tidy(after.lstrip().partition(BREAK)[0])
        return caption if len(caption) <= _CONTEXT else caption[:_CONTEXT].rpartition(" ")[0]

    def _heading_above(self, start: int) -> str:
        above = bisect_right(self.heading_starts, start)
        if above not in self.heading_texts:
            heading = self.headings[above - 1]
            self.heading_texts[above] = self._text(heading.start, heading.end, _CONTEXT)
        return self.heading_texts[above]


def robot_directives(content: str) -> frozenset[str]:
    """Return which of `noindex` and `nofollow` a robots meta tag or header asks for."""
    words = set(re.split(r"[\s,;]+", re.sub(r":\s+", ":", content.lower())))
    known = frozenset({"noindex", "nofollow"})
    return known if "none" in words else known & words
