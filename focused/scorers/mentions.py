"""How much a page says of some words: the meaning scorer's evidence beside embeddings."""

import re
from collections.abc import Sequence, Set
from itertools import islice, pairwise
from statistics import fmean
from typing import NamedTuple

from focused.text.lexicon import Tokens
from focused.text.splitting import is_unspaced
from focused.topic import ScoredPage, TopicProfile
from focused.topic.scored_page import TITLE_WEIGHT

_COMPOUNDING_LANGUAGES = frozenset({"da", "de", "fi", "hu", "nl", "no", "sv"})
_SHORTEST_PART = 4
_MOST_OCCURRENCES = 50
_FREE_OF = re.compile(r"\w[- ]free\b")


class Mentions(NamedTuple):
    """Counts, with the title's extra weight."""

    plain: int = 0
    negated: int = 0
    """Those such as "no eggs" and "egg-free"."""


def coverage(page: ScoredPage, topic: TopicProfile) -> float:
    """Return how fully a page has the typed words, from 0 to 1. Rare words weigh more."""
    total = found = 0.0
    for query in topic.keywords:
        pattern = query.pattern(page.language)
        for label, clause in zip(pattern.labels, pattern.clauses, strict=True):
            weight = topic.rarity(label)
            total += weight
            found += weight * max((_presence(page, each, topic) for each in clause), default=0.0)
    return found / total if total else 0.0


def mentions(page: ScoredPage, clause: Sequence[Tokens], negations: Set[str]) -> Mentions:
    """Count the places where a page has any of these spellings."""
    plain, negated = max((_in_compounds(page, tokens) for tokens in clause), default=0), 0
    for passage, weight in zip(page.passages, (1, TITLE_WEIGHT), strict=True):
        spans = {span for each in clause for span in islice(passage.find(each), _MOST_OCCURRENCES)}
        for start, end in spans:
            before = map(str.casefold, passage.strings[max(start - 2, 0) : start])
            onward = " ".join(passage.strings[start : end + 1]).casefold()
            if not negations.isdisjoint(before) or _FREE_OF.search(onward):
                negated += weight
            else:
                plain += weight
    return Mentions(plain, negated)


def _presence(page: ScoredPage, tokens: Tokens, topic: TopicProfile) -> float:
    """Return 0 for a word that a page lacks, 1/3 if it has it once, and up to 1 for more."""
    count = _count(page, tokens)
    presence = count / (count + 2)
    parts: list[Tokens] = []
    if len(tokens) > 2 and is_unspaced(tokens[0]):
        parts = list(pairwise(tokens))  # a run of Chinese characters may be several words
    elif (
        len(tokens) == 2
        and page.language == topic.language
        and page.language in _COMPOUNDING_LANGUAGES
    ):
        # A query has every cut of "Kuchenrezept"; the true one gives two known words.
        unknown = topic.idf("", page.language)
        if all(len(t) >= _SHORTEST_PART and topic.idf(t, page.language) < unknown for t in tokens):
            parts = [(token,) for token in tokens]
    return (
        max(presence, fmean(_presence(page, each, topic) for each in parts)) if parts else presence
    )


def _count(page: ScoredPage, tokens: Tokens) -> int:
    count = _in_compounds(page, tokens)
    if len(tokens) == 1 and tokens[0] in page.counts:
        return count + page.counts[tokens[0]]
    if page.has(tokens):
        text, title = (each.count(tokens, _MOST_OCCURRENCES) for each in page.passages)
        count += text + TITLE_WEIGHT * title
    return count


def _in_compounds(page: ScoredPage, tokens: Tokens) -> int:
    """Count the longer words that begin or end with a word: "Apfelkuchen" for "Kuchen"."""
    stem = tokens[0]
    if page.language not in _COMPOUNDING_LANGUAGES or len(tokens) > 1 or len(stem) < _SHORTEST_PART:
        return 0
    return sum(
        count
        for term, count in page.counts.items()
        if len(term) >= len(stem) + _SHORTEST_PART
        and (term.startswith(stem) or term.endswith(stem))
    )
