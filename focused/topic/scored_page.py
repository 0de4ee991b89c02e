"""A page as a topic sees it: tokenised once, for its score, its snippet and the index."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from heapq import nsmallest
from itertools import islice

from focused.extract import Document
from focused.text import Analyzer, CorpusTable, Passage
from focused.text.embeddings import MAX_CHARACTERS, Embedder, Vectors, default_embedder
from focused.text.lexicon import Tokens
from focused.text.passage import GAP
from focused.text.splitting import characters, is_unspaced

TITLE_WEIGHT, H1_WEIGHT, H2_WEIGHT = 5, 3, 2

_WORDS_AT_ONCE = 30_000  # which bounds the memory that counting a huge page takes


@dataclass(slots=True)
class ScoredPage:
    """A page with its terms and its score. A scorer gets it before `score` and the rest are set."""

    document: Document
    language: str = "en"
    counts: Counter[str] = field(default_factory=Counter)
    """Each term's occurrences: 5 for one in the title, 3 in an h1, 2 in an h2, 1 elsewhere."""
    score: float = 0.0
    relevant: bool = False
    matched: list[str] = field(default_factory=list)
    """The words that contributed most to the score, as the page writes them."""
    snippet: str = ""
    index_fields: tuple[str, str, str] = ("", "", "")
    """The tokens of title, headings and text, for FTS5's `ascii tokenchars '+#'`."""
    passages: tuple[Passage, ...] = field(default=(), repr=False, compare=False)
    """The analysed text and title."""
    confidence: float = 0.0
    """How likely the page is to be about the topic, from 0 to 1, judged by the page alone."""
    reason: str = ""
    evidence: str = ""
    """These two are the reader's, where `focused.score` is given one."""
    ruled_out_by: str = ""
    """The exclusion that the page seems to fail, if a reader is to decide that."""
    embedder: Embedder = field(default_factory=default_embedder, repr=False, compare=False)
    _vector: Vectors | None = field(default=None, repr=False, compare=False)

    @property
    def vector(self) -> Vectors:
        """The embedding of the title and the start of the text. It is computed at first use."""
        if self._vector is None:
            self._vector = self.embedder.embed([opening_of(self.document)])[0]
        return self._vector

    def has(self, tokens: Tokens) -> bool:
        """Whether these tokens stand in a row in the text or in the title."""
        return any(passage.has(tokens) for passage in self.passages)


def opening_of(document: Document) -> str:
    """Return the text that stands for a document's meaning."""
    return f"{document.title}\n{document.text[:MAX_CHARACTERS]}"


def language_of(document: Document, analyzer: Analyzer) -> str:
    """Return the language that a document is read in."""
    return analyzer.language_of(f"{document.title}\n{document.text}", document.language)


def analyse(document: Document, analyzer: Analyzer, language: str = "") -> ScoredPage:
    """Return the page with its counts, and as yet no score."""
    language = language or language_of(document, analyzer)
    text = analyzer.read(document.text, language)
    title = analyzer.read(document.title, language)
    counts: Counter[str] = Counter()
    words = iter(text.words)
    while some := [*islice(words, _WORDS_AT_ONCE)]:
        counts.update(analyzer.terms_of(some, language))
    if document.title_is_given:  # otherwise it is the text's first line, and counted as that
        counts.update(analyzer.terms_of(title.words, language) * TITLE_WEIGHT)
    headings = []
    for lines, weight in ((document.h1, H1_WEIGHT), (document.h2, H2_WEIGHT)):
        for line in lines:
            heading = analyzer.read(line, language)
            # The text holds the headings, so they have been counted once already.
            counts.update(analyzer.terms_of(heading.words, language) * (weight - 1))
            headings.append(heading.index_text)
    fields = title.index_text, f" {GAP} ".join(headings), text.index_text
    return ScoredPage(document, language, counts, index_fields=fields, passages=(text, title))


def count_corpus(documents: Iterable[Document], analyzer: Analyzer) -> CorpusTable:
    """Count how many of the documents hold each term, reading each in its own language."""
    return CorpusTable.count((analyse(each, analyzer).counts for each in documents), analyzer)


def strongest(values: Mapping[str, float], count: int) -> list[str]:
    """Return the terms with the greatest positive values. Ties go by the alphabet."""
    ranked = nsmallest(count, ((-value, term) for term, value in values.items() if value > 0))
    return [term for _, term in ranked]


def sequences_of(terms: Iterable[str], analyzer: Analyzer, language: str) -> list[Tokens]:
    """Return the token sequences that may have been counted as these terms."""
    synonyms = analyzer.synonyms_in(language)
    sequences: list[Tokens] = []
    for term in terms:
        in_characters = is_unspaced(term) and not analyzer.is_classic
        tokens = tuple(characters(term) if in_characters else term.split())
        sequences += [tokens, *synonyms.equals(tokens)]
    return sequences


def as_written(page: ScoredPage, sequences: Iterable[Tokens]) -> list[str]:
    """Return the page's own words for those of the sequences that it holds, each once."""
    words: dict[str, str] = {}
    for tokens in sequences:
        for passage in page.passages:
            if word := passage.as_written(tokens):
                words.setdefault(word.casefold(), word.lower() if _is_capitalised(word) else word)
                break
    return list(words.values())


def _is_capitalised(word: str) -> bool:
    """Whether a capital may only be due to a heading or a sentence, as those of IPv6 are not."""
    return word.replace(" ", "").isalpha() and all(part[1:].islower() for part in word.split())
