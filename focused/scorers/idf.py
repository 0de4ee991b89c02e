"""Inverse document frequencies, looked up at the speed of a dict."""

from focused.text import CorpusTable
from focused.text.background import Background

_MAX_TERMS = 30_000


class Idfs(dict[str, float]):
    """Gives log(N / DF) for any term, and remembers a bounded number of answers."""

    def __init__(self, corpus: CorpusTable | Background) -> None:
        self.corpus = corpus

    def __missing__(self, term: str) -> float:
        if len(self) >= _MAX_TERMS:
            self.clear()
        self[term] = idf = self.corpus.idf(term)
        return idf
