"""The learned words as people write them, since memory holds only their stems."""

import numpy as np

from focused.scorers import ScoredPage
from focused.scorers.matches import as_written
from focused.strategies.memory import Memory
from focused.strategies.table import Floats, Groups

_NEW_WORDS_A_PAGE = 3
_CANDIDATES_A_PAGE = 15
_MAX_WORDS = 3000
_REPORTED = 40


class Glossary(dict[str, str]):
    """For a term, the word that it stood for on a good page."""

    def read(self, page: ScoredPage, memory: Memory) -> None:
        """Look up the most promising words of the page that was added to memory last."""
        words, terms = memory.page_words, memory.terms
        rows = slice(int(np.searchsorted(words.page, len(memory.pages) - 1)), None)
        term = words.term[rows]
        worth = words.weight[rows] * terms.site_idf[term] * (terms.promise[term] + 0.1)
        best = set(term[np.argsort(-worth, kind="stable")[:_CANDIDATES_A_PAGE]].tolist())
        new = [t for t in page.counts if memory.term_numbers.get(t) in best and t not in self]
        for name in new[:_NEW_WORDS_A_PAGE]:
            self[name] = "".join(as_written(page, [tuple(name.split())]))
        while len(self) > _MAX_WORDS:
            del self[next(iter(self))]

    def best_words(self, memory: Memory) -> list[tuple[str, float]]:
        """Return the words that many on-topic pages have and few others, with weights up to 1."""
        words, good = memory.page_words, memory.pages.relevance**2
        share = Groups(words.term, len(memory.terms)).sum(good[words.page]) / (good.sum() + 1)
        worth: Floats = memory.terms.promise * np.sqrt(share)
        found = {
            word: round(float(worth[memory.term_numbers[term]]), 3)
            for term, word in self.items()
            if term in memory.term_numbers and any(map(str.isalpha, word))
        }
        ranked = sorted(found.items(), key=lambda pair: (-pair[1], pair[0]))
        return [(word, weight) for word, weight in ranked[:_REPORTED] if weight > 0]
