"""Take single lines out of the chosen content: closing links, plugs, credits, bylines, offers."""

import re

from focused.extract.kept_blocks import PARAGRAPHS, SENTENCE, KeptBlocks
from focused.extract.listings import Teasers
from focused.extract.metadata import Head
from focused.extract.outline import HEADINGS, Block, Line
from focused.extract.parts import word_set

_MANUAL_LISTS = ".toc, [class*=toctree], dl, section section"
_SLIDES = "[class*=gallery i], [class*=slide i], [class*=carousel i]"
_CREDIT = re.compile(
    r"©|\b(?:photo|foto|image|bild|credit|quelle)s?\b ?(?::|by)|\w ?/ ?\w+(?: \w+){0,3}\)?$", re.I
)
_BYLINE = re.compile(
    r"(?:(?P<verb>posted|written|published|reviewed|words|text|story|geschrieben|verfasst|publié"
    r"|écrit|escrito|publicado|scritto|geschreven) )?(?:[\w ,./-]{4,23}?\d{4}\W{0,3} )?"
    r"(?:(?:by|von|par|por|door|di|av|af|przez):? "
    r"|(?:author|autor(?:in|a)?|auteur|text|автор|текст|作者|文) ?[:：] ?)"
    r"(?P<name>[^,|·•(–—\d]{2,60}?)(?:$| ?[,|·•(–—\d]| (?:on|am|le|-) )",
    re.IGNORECASE,
)
_PARTICLES = word_set("and und et y e en og och & de del da di du van von der den la le al bin")
_OFFER = re.compile(
    r"\W*+(?:subscribe (?:now|today|to (?:continue|keep|read|unlock|our))"
    r"|(?:sign (?:up|in)|log in|register) (?:\w+ ){0,3}?"
    r"(?:to (?:continue|keep) reading|to read |(?:to|for) our .*newsletter)"
    r"|already (?:a (?:subscriber|member)|have (?:an account|a subscription))\?"
    r"|to (?:continue|keep) reading,? (?:\w+ ){0,4}(?:subscri|sign|log|regist)"
    r"|this \w+ is (?:\w+ ){0,2}(?:for|to) (?:\w+ )?subscribers"
    r"|you(?:.ve| have) (?:reached|read).{0,30}free (?:articles?|stories)"
    r"|jetzt (?:\w+ ){0,3}(?:abonnieren|weiterlesen)|abonnieren sie"
    r"|(?:sie sind )?(?:bereits|schon) abonnent|abonnez-vous|déjà abonné|cet article est réservé"
    r"|suscr[ií]b[ae][st]e|ya eres suscriptor|abbonati (?:a|ora|per)\b|sei già abbonato"
    r"|assine (?:já|agora)|abonneer (?:je|nu)|подпишитесь|оформите подписку|この記事は有料)",
    re.IGNORECASE,
)
_CONTROL = re.compile(
    r"\W*+(?:(?:skip|jump) to [\w ]{4,20}|(?:back|go|return) to top|share(?: \w+){0,3}:"
    r"|share this(?: \w+)?|was this (?:\w+ )?helpful|zum inhalt springen|nach oben"
    r"|aller au contenu|saltar al contenido)\W*",
    re.IGNORECASE,
)
_NEAR = 6
"""A byline stands within so many lines of the start of the content, or ends it."""


class Trimmer:
    """Drops lines from a selection, but never the headline."""

    def __init__(self, selection: KeptBlocks, head: Head, headline: Block | None) -> None:
        self._selection, self._head, self._headline = selection, head, headline
        self._lines = selection.outline.lines

    def drop_notices(self) -> None:
        """Drop bylines, offers to subscribe, and the labels of controls such as "Back to top"."""
        lines, numbers = self._lines, self._selection.numbers()
        found = {n for n in numbers[:_NEAR] + numbers[-1:] if self._is_byline(lines[n])}
        found.update(
            n
            for n in numbers
            if (line := lines[n]).size < PARAGRAPHS / 2
            and (_OFFER.match(line.text) or (line.size < 30 and _CONTROL.fullmatch(line.text)))
            and not line.block.element.closest("blockquote, li, td, pre")
        )
        if self._headline:
            found.difference_update(range(self._headline.first, self._headline.last))
        if found and len(found) < len(numbers):
            self._selection.drop_lines(found)

    def _is_byline(self, line: Line) -> bool:
        """Whether a line is "By" and a name. "By Monday, the herons had gone." is not."""
        if line.size > 2 * SENTENCE or not (found := _BYLINE.match(line.text)):
            return False
        name, rest = found["name"].split(), line.text[found.end() :].split()
        is_name = all(not word[0].islower() or word in _PARTICLES for word in name)
        is_name = is_name or bool(found["verb"] and len(name) < 3)  # an account's name
        is_sentence = line.text.endswith((".", "!", "?", ":")) and any(map(str.islower, rest[:-1]))
        is_title = line.block.tag in ("h1", "h2", "h3", "li", "td", "pre")
        return is_name and not is_sentence and not is_title

    def drop_links(self, teasers: Teasers) -> None:
        """Drop the links that end the content, an article's teasers, and the headings of both."""
        lines, pointing, numbers = self._lines, teasers.pointing, self._selection.numbers()
        end = next((n for n in reversed(numbers) if not pointing[n] and self._is_text(n)), None)
        if end is None:
            return
        dropped = {n for n in numbers if n > end and pointing[n]}
        dropped = {n for n in dropped if not lines[n].block.element.closest(_MANUAL_LISTS)}
        if len(dropped) == 1 and numbers[numbers.index(end) + 1] in dropped:
            dropped = set()  # a source, or the last line of the text
        if self._head.is_article:
            inserts = {n for span in teasers.spans for n in span}.intersection(numbers)
            inserts.update(n for n in numbers if self._is_plug(n) or self._is_credit(n))
            if sum(lines[n].size for n in inserts - dropped) * 4 < sum(
                lines[n].size for n in numbers
            ):
                dropped |= inserts
        self._drop_with_labels(dropped, numbers, end)

    def _drop_with_labels(self, dropped: set[int], numbers: list[int], end: int) -> None:
        """Drop some of the kept lines, and their labels. The text ends at line `end`."""
        lines = self._lines
        for before, after in zip(numbers[-2::-1], numbers[:0:-1], strict=True) if dropped else ():
            if after in dropped and (line := lines[before]).size < SENTENCE:
                goes_on = before < end and line.block.tag in HEADINGS and after + 1 not in dropped
                is_label = before > end and not re.search(r"\d", line.text)  # and not a date
                if not goes_on and (is_label or line.block.tag in HEADINGS or line.text[-1] == ":"):
                    dropped.add(before)
        stay = set(numbers) - dropped
        for block in {lines[n].block for n in dropped}:
            is_headline = self._headline and self._headline.holds(block)
            if not is_headline and stay.isdisjoint(range(block.first, block.last)):
                self._selection.drop(block)

    def _is_text(self, number: int) -> bool:
        """Whether a line says something, and is not a heading or a label."""
        line = self._lines[number]
        if line.block.tag in HEADINGS or line.text[-1] in ":：":
            return False
        return (
            line.size >= SENTENCE / 2
            or line.text[-1] in ".。"
            or line.block.tag in ("pre", "td", "li", "dd")
        )

    def _is_plug(self, number: int) -> bool:
        """Whether a line only names another of the site's stories: "Read more: ..."."""
        line = self._lines[number]
        if line.linked < 0.7 or not line.anchor or len(line.anchor.text) < 25:
            return False
        return line.anchor.url is not None and self._head.is_elsewhere_on_site(line.anchor.url)

    def _is_credit(self, number: int) -> bool:
        """Whether a line is an agency's caption, or one of a slide show."""
        line = self._lines[number]
        caption = line.block.element.closest("figcaption, [class*=caption], [class*=Caption]")
        return bool(caption and (caption.closest(_SLIDES) or _CREDIT.search(line.text)))
