"""From terms and tokens back to words that a person can read."""

from collections.abc import Iterable, Mapping
from heapq import nsmallest

from focused.scorers.scorer import ScoredPage
from focused.text import Analyzer
from focused.text.lexicon import Tokens
from focused.text.splitting import characters, is_unspaced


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
