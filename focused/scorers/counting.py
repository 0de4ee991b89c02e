"""Tokenise a document once, for its score, its snippet and the index."""

from collections import Counter
from collections.abc import Iterable

from focused.extract import Document
from focused.scorers.scorer import ScoredPage
from focused.text import Analyzer, CorpusTable
from focused.text.passage import GAP

TITLE_WEIGHT, H1_WEIGHT, H2_WEIGHT = 5, 3, 2


def language_of(document: Document, analyzer: Analyzer) -> str:
    """Return the language that a document is read in."""
    return analyzer.language_of(f"{document.title}\n{document.text}", document.language)


def analyse(document: Document, analyzer: Analyzer, language: str = "") -> ScoredPage:
    """Return the page with its counts, and as yet no score."""
    language = language or language_of(document, analyzer)
    text = analyzer.read(document.text, language)
    title = analyzer.read(document.title, language)
    counts = Counter(analyzer.terms_of(text.words, language))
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
