"""Choose a page's main content, and tell whether the page is a listing."""

from itertools import accumulate

from focused.extract.boilerplate import Part, part_of
from focused.extract.document import ContentOptions
from focused.extract.metadata import Head, is_front_page
from focused.extract.outline import HEADINGS, Block, Line, Outline
from focused.extract.teasers import Teasers

_SENTENCE = 60
_PARAGRAPHS = 500
_CONTENTS = ".toc, [class*=toctree], dl, section section section"
_FLOW = HEADINGS | {"p", "pre", "blockquote", "ul", "ol", "dl", "table", "figure", "details"}


def _prose(line: Line) -> float:
    """How much a line speaks for being content: links not at all, and labels little."""
    if line.linked > 0.6:
        return 0
    return line.size * (1 - line.linked) * (1 if line.size >= _SENTENCE else 0.3)


class MainContent:
    """The one selection that serves a page's text, its score and its Markdown."""

    def __init__(self, outline: Outline, head: Head, options: ContentOptions) -> None:
        self._outline, self._head = outline, head
        self._parts = {
            block: part
            for block in outline.blocks
            if (part := part_of(block.element, block.tag)) is not None
        }
        self._weights = [_prose(line) for line in outline.lines]
        self.kept = bytearray(b"\1") * len(outline.blocks)
        """For each block, whether the text that stands directly in it is content."""
        self._comments: list[Block] = []
        self.headline = self._find_headline()
        self._drop_boilerplate()
        if self.headline and not self.kept[self.headline.index]:
            self.headline = None
        teasers = Teasers(outline, head, self.kept, self.headline)
        self._pointing = self._mark_pointing(teasers)
        self.is_listing = self._is_listing(teasers)
        self.linking = self.kept
        """As `kept`, but with the lists of links that follow the content, which are its own."""
        if not self.is_listing:
            self._narrow()
            self.linking = self.kept.copy()
            self._drop_teasers(teasers)
        if options.selector:
            self._select(options.selector)
        if options.comments:
            for block in self._comments:
                self._restore_comments(block)

    def lines(self) -> list[Line]:
        kept = self.kept
        return [line for line in self._outline.lines if kept[line.block.index]]

    def _set(self, block: Block, is_kept: bool) -> None:
        self.kept[block.index : block.stop] = bytes([is_kept]) * (block.stop - block.index)

    def _sums(self, weights: list[float]) -> list[float]:
        """Return running totals over the kept lines, by which a block is weighed at once."""
        kept, lines = self.kept, self._outline.lines
        pairs = zip(weights, lines, strict=True)
        return [0, *accumulate([weight * kept[line.block.index] for weight, line in pairs])]

    def _find_headline(self) -> Block | None:
        """Return the heading that best agrees with the page's title."""
        best, most, teaser_end = None, 0.0, 0
        for heading in self._outline.headings[:80]:
            agreement = self._head.agreement(self._outline.text_of(heading))
            if heading.index < teaser_end or (not agreement and heading.tag > "h2"):
                continue
            line = self._outline.lines[heading.first]
            if line.linked > 0.5 and line.anchor and (url := line.anchor.url):
                if is_front_page(url) and not is_front_page(self._outline.url):
                    continue
                if self._head.is_elsewhere_on_site(url) and not (
                    agreement and self._head.is_article
                ):
                    card = next((b for b in heading.ancestors() if b.tag == "article"), heading)
                    teaser_end = card.stop if heading.first - card.first < 3 else 0
                    continue
            if not agreement and heading.tag != "h1":
                continue
            around = {self._parts.get(block) for block in heading.ancestors()}
            fit = max(agreement, 0.3) * {"h1": 1, "h2": 0.8}.get(heading.tag, 0.55)
            if Part.MAIN in around or Part.ARTICLE in around:
                fit *= 1.2
            elif Part.HEADER in around:
                fit *= 0.7
            if around & {Part.BOILERPLATE, Part.SUSPECT, Part.COMMENTS}:
                fit *= 0.4 if Part.BOILERPLATE in around else 0.9
            if fit > most and (agreement or Part.BOILERPLATE not in around):
                best, most = heading, fit
        return best

    def _drop_boilerplate(self) -> None:
        parts, lines = self._parts, self._outline.lines
        mains = [block for block, part in parts.items() if part is Part.MAIN][:5]
        for block, part in parts.items():
            # An element that was never closed holds the rest of the page.
            if part is Part.BOILERPLATE and not any(map(block.holds, mains)):
                self._set(block, False)
        before = self._sums(self._weights)
        candidates = [
            block
            for block, part in parts.items()
            if part in (Part.SUSPECT, Part.COMMENTS, Part.HEADER) and self.kept[block.index]
        ]
        doubtful = bytearray(len(lines))
        for block in candidates:
            if parts[block] is not Part.HEADER:
                doubtful[block.first : block.last] = b"\1" * (block.last - block.first)
        undoubted = self._sums(
            [0 if d else w for w, d in zip(self._weights, doubtful, strict=True)]
        )
        rest = undoubted[-1]
        is_forum = self._head.is_thread or (rest < _SENTENCE / 2 and not self._head.is_article)
        for block in candidates:
            part, prose = parts[block], before[block.last] - before[block.first]
            if not self.kept[block.index] or any(map(block.holds, mains)):
                continue
            has_headline = bool(self.headline and block.holds(self.headline))
            if part is Part.HEADER:
                if prose * 2 <= before[-1] or prose < _PARAGRAPHS:
                    self._drop_header(block, has_headline)
            elif (has_headline and block.tag != "form") or (
                has_headline and prose * 2 > before[-1]
            ):
                rest = max(rest, prose / 2)
            elif part is Part.COMMENTS:
                if not is_forum and not self._wraps(block, prose, rest, before[-1]):
                    self._comments.append(block)
                    self._set(block, False)
            elif not self._wraps(block, prose, rest, before[-1]):
                self._set(block, False)
        if not any(self.kept[line.block.index] for line in lines):
            self._set(self._outline.root, True)

    def _wraps(self, block: Block, prose: float, rest: float, total: float) -> bool:
        """Whether what is named like boilerplate is more likely a wrapper of the content."""
        if prose * 2 > total and block.element.select_one("h1, [itemprop=articleBody]"):
            return True
        if self._parts[block] is Part.COMMENTS:
            return False
        if block.element.select_one("pre") and prose * 5 > total:
            return True
        article = next((each for each in block.ancestors() if each.tag == "article"), None)
        if article and article is not block and block.first - article.first < 2:
            title = block.element.select_one("h1, h2, h3")
            if title and title == article.element.select_one("h1, h2, h3"):
                return True
        return prose > max(_PARAGRAPHS, 2 * rest, total / 3)

    def _drop_header(self, header: Block, has_headline: bool) -> None:
        """Drop a site's header, but for the headline and the summary beneath it."""
        outline = self._outline
        if any(self._parts.get(b) in (Part.MAIN, Part.ARTICLE) for b in header.ancestors()):
            return
        inner = outline.blocks[header.index : header.stop]
        tags = {block.tag for block in inner}
        if 2 < header.first > header.last - 5 and tags & {"h2", "h3"} and "h1" not in tags:
            return  # it heads a section or a teaser
        spared = [
            block
            for block in inner
            if self.kept[block.index]
            and (
                block is self.headline
                or (block.tag == "h1" and not self.headline)
                or (has_headline and block.tag == "p" and len(outline.text_of(block)) > 100)
            )
        ]
        self._set(header, False)
        for block in spared:
            self._set(block, True)

    def _mark_pointing(self, teasers: Teasers) -> bytearray:
        pointing = bytearray([line.linked >= 0.75 for line in self._outline.lines])
        for span in teasers.headed + teasers.cards:
            pointing[span.start : span.stop] = b"\1" * len(span)
        return pointing

    def _is_listing(self, teasers: Teasers) -> bool:
        outline, head, headline = self._outline, self._head, self.headline
        lines, kept, pointing = outline.lines, self.kept, self._pointing
        scope = self._main() or outline.root
        start = headline.last if headline and scope.holds(headline) else scope.first
        numbers = [n for n in range(start, scope.last) if kept[lines[n].block.index]]
        own = sum(self._weights[n] for n in numbers if not pointing[n])
        pointed = sum(lines[n].size for n in numbers if pointing[n])
        spans = [s for s in teasers.headed + teasers.cards if start <= s.start < scope.last]
        if (
            pointed < 1.5 * own
            or head.is_thread
            or (head.is_article and (headline or own > _PARAGRAPHS))
        ):
            return False
        is_entry = bool(headline) and any(
            block.tag == "article" and not any(block.first <= s.start < block.last for s in spans)
            for block in (headline.ancestors() if headline else ())
        )
        if not spans:
            entries = [n for n in numbers if pointing[n] and lines[n].size >= 8]
            linked = sum(lines[n].size for n in entries if _is_one_link(lines[n]))
            return (
                len(entries) >= (8 if own > 10 else 3)
                and linked > 2.5 * own
                and linked > 80
                and not (
                    own > _SENTENCE and len(entries) < 10 and self._introduced(numbers, entries[0])
                )
            )
        first = min(span.start for span in spans)
        lead = sum(self._weights[n] for n in numbers if n < first and not pointing[n])
        if is_front_page(outline.url) and len(spans) > 2:
            return True
        if is_entry and lead:
            return False
        if lead >= _SENTENCE / 2 and self._introduced(numbers, first):
            return len(spans) >= 8 and pointed > 5 * own and lead < _PARAGRAPHS
        return lead < 3 * _PARAGRAPHS or pointed > 4 * own

    def _introduced(self, numbers: list[int], first: int) -> bool:
        """Whether the page's own text ends, and a heading of their own introduces the teasers."""
        lines = self._outline.lines
        before = [lines[n] for n in numbers if n < first and not self._pointing[n]]
        return len(before) > 1 and (before[-1].block.tag in HEADINGS or before[-1].size < 40)

    def _main(self) -> Block | None:
        """Return the block that is declared to be the content, if it bears that out."""
        sums = self._sums([line.size for line in self._outline.lines])
        mains = [block for block, part in self._parts.items() if part is Part.MAIN]
        main = max(mains, key=lambda b: sums[b.last] - sums[b.first], default=None)
        if main and (size := sums[main.last] - sums[main.first]):
            prose = self._sums(self._weights)
            outside = prose[-1] - prose[main.last] + prose[main.first]
            if size > outside / 3 or outside < _PARAGRAPHS:
                return main
        return None

    def _narrow(self) -> None:
        """Keep the smallest block that holds both the headline and the bulk of the prose."""
        outline, headline = self._outline, self.headline
        sums = self._sums(
            [0 if p else w for w, p in zip(self._weights, self._pointing, strict=True)]
        )

        def weigh(block: Block) -> float:
            return sums[block.last] - sums[block.first]

        scope = core = self._main() or outline.root
        if headline:
            articles = [b for b in headline.ancestors() if b.tag == "article" and scope.holds(b)]
            scope = core = next((b for b in articles if weigh(b) > weigh(scope) / 3), scope)
        total = weigh(scope)
        is_declared = (
            scope is not outline.root and not self._head.is_article and scope.tag != "article"
        )
        while (
            total > _PARAGRAPHS / 2
            and not is_declared
            and (children := list(outline.children(core)))
        ):
            best = max(children, key=weigh)
            if (best.tag in _FLOW and best.tag != "table") or weigh(best) < total * 0.6:
                break
            if best.last - best.first < 2 or self._continues(best, children, sums):
                break
            core = best
        spared = [core]
        if headline and not core.holds(headline):
            spared.append(headline)
            if headline.index < core.index:
                spared += self._between(headline, core)
        was_kept = self.kept.copy()
        self._set(outline.root, False)
        for block in spared:
            self.kept[block.index : block.stop] = was_kept[block.index : block.stop]

    def _continues(self, best: Block, siblings: list[Block], sums: list[float]) -> bool:
        """Whether the content goes on beside its largest block."""
        assert best.parent
        loose = sums[best.parent.last] - sums[best.parent.first]
        for block in siblings:
            prose = sums[block.last] - sums[block.first]
            loose -= prose
            if block is best or not prose:
                continue
            if block.tag in _FLOW and block.tag not in HEADINGS and prose >= _SENTENCE / 2:
                return True
            if block.tag == best.tag and _first_class(block) == _first_class(best):
                return True
            if not self._head.is_article and (
                block.tag in ("section", "table") or block.element.select_one("pre, table, dl")
            ):
                return True
        return loose >= _SENTENCE

    def _between(self, headline: Block, core: Block) -> list[Block]:
        """Return the blocks between the headline and the bulk: a summary, a price, a picture."""
        blocks, lines, found = self._outline.blocks, self._outline.lines, []
        index = headline.stop
        while index < core.index:
            block = blocks[index]
            count = block.last - block.first
            if block.holds(core) or (count > 1 and block.stop > index + 1):
                index += 1
                continue
            index = block.stop
            line = lines[block.first] if count else None
            if not line or (
                not self._pointing[block.first]
                and (line.size >= _SENTENCE or not self._head.is_article)
            ):
                found.append(block)
        return found

    def _drop_teasers(self, teasers: Teasers) -> None:
        """Drop the teasers among the content, the links at its end, and their headings."""
        lines, kept = self._outline.lines, self.kept
        numbers = [n for n, line in enumerate(lines) if kept[line.block.index]]
        own = [n for n in numbers if not self._pointing[n] and lines[n].block.tag not in HEADINGS]
        prose = [
            n
            for n in own
            if lines[n].size >= _SENTENCE / 2 or lines[n].block.tag in ("pre", "td", "li", "dd")
        ]
        if not prose:
            return
        dropped = {
            n
            for n in numbers
            if n > prose[-1] and self._pointing[n] and not lines[n].block.element.closest(_CONTENTS)
        }
        if sum(lines[n].size for n in dropped) < 2 * _SENTENCE / 3:
            dropped = set()
        if self._head.is_article:
            for span in teasers.cards + teasers.headed:
                if sum(lines[n].size for n in span) < 400:
                    dropped.update(span)
        for before, after in zip(numbers[-2::-1], numbers[:0:-1], strict=True):
            block = lines[before].block
            is_label = block.tag in HEADINGS or before > prose[-1] or lines[before].text[-1] == ":"
            if (
                after in dropped
                and is_label
                and block is not self.headline
                and lines[before].size < _SENTENCE
            ):
                dropped.add(before)
        for number in dropped:
            block = lines[number].block
            if not (self.headline and self.headline.holds(block)) and all(
                n in dropped or not kept[lines[n].block.index]
                for n in range(block.first, block.last)
            ):
                self._set(block, False)

    def _select(self, selector: str) -> None:
        """Keep what the user's selector matches, if it matches any text."""
        chosen = set(self._outline.tree.select(selector))
        blocks = [b for b in self._outline.blocks if b.element in chosen and b.first < b.last]
        if blocks:
            self._set(self._outline.root, False)
            for block in blocks:
                self._set(block, True)
            self.linking = self.kept

    def _restore_comments(self, comments: Block) -> None:
        self._set(comments, True)
        for block in self._outline.blocks[comments.index + 1 : comments.stop]:
            if self._parts.get(block) in (Part.BOILERPLATE, Part.SUSPECT) or block.tag == "form":
                self._set(block, False)


def _is_one_link(line: Line) -> bool:
    return line.anchor is not None and len(line.anchor.text) * 2 > len(line.text)


def _first_class(block: Block) -> str:
    return (block.element.attr("class") or "").strip().partition(" ")[0]
