"""What each word is worth, in the light of the pages that have been fetched."""

from importlib import import_module

import numpy as np

from focused.strategies.memory import Memory
from focused.strategies.table import Floats, Groups, unit

_CORPUS_PAGES = 3
"""The corpus's word frequencies count as this many off-topic pages of the crawl."""
_MAX_IDF = 6
"""Or a part number, which no corpus knows, would outweigh the name of the subject."""
_TITLE_SHARE = 0.3
_RIDGE_PENALTY = 4.0


def weigh_topic(memory: Memory) -> None:
    """State the topic in the words that set it apart from the rest of the crawled sites."""
    terms, words = memory.terms, memory.page_words
    by_term = Groups(words.term, len(terms))
    off_topic = 1 - memory.pages.relevance
    in_corpus = np.exp(-terms.idf.clip(max=_MAX_IDF))
    holders = by_term.sum(off_topic[words.page]) + _CORPUS_PAGES * in_corpus
    terms.site_idf[:] = np.log((off_topic.sum() + _CORPUS_PAGES) / holders)
    terms.topic[:] = unit(terms.asked * terms.site_idf)
    if not (count := memory.examples):
        return

    rows = slice(0, int(np.searchsorted(words.page, count)))
    of_examples = Groups(words.term[rows], len(terms))
    terms.examples[:] = of_examples.sum(page_vectors(memory, rows)) / count
    # A word that several examples share is the topic's; one that only one has may be its own.
    shared = of_examples.sum()
    titles = unit(of_examples.sum(words.in_title[rows]) * terms.site_idf * shared)
    terms.topic[:] = unit(terms.topic + unit(terms.examples**0.7 * shared) + _TITLE_SHARE * titles)

    openings = of_examples.sum(words.in_opening[rows]) / count
    elsewhere = (by_term.sum(off_topic[words.page] * words.in_opening) + 0.1) / (
        off_topic.sum() + 2
    )
    lift = np.log((openings + 0.02) / (elsewhere + 0.02)).clip(0)
    typical = (openings - 0.7 / count).clip(0) * lift
    terms.opening[:] = typical / (typical @ openings + 0.5)


def page_vectors(memory: Memory, rows: slice) -> Floats:
    """Return the TF-IDF weights of these rows of `page_words`, of length 1 for each page."""
    words = memory.page_words
    pages, weights = words.page[rows], words.weight[rows] * memory.terms.site_idf[words.term[rows]]
    lengths = np.sqrt(Groups(pages).sum(weights**2)) + 1e-9
    vectors: Floats = weights / lengths[pages]
    return vectors


def weigh_words(memory: Memory) -> None:
    """Find the words of on-topic pages, and those of the links that led to such pages."""
    terms, words, links = memory.terms, memory.page_words, memory.links
    by_term = Groups(words.term, len(terms))
    # Squares let the clear cases speak, and the doubtful ones hardly at all.
    good, bad = memory.pages.relevance**2, (1 - memory.pages.relevance) ** 2
    in_bad = (by_term.sum(bad[words.page]) + 2 * np.exp(-terms.idf)) / (bad.sum() + 2)
    in_good = (by_term.sum(good[words.page]) + 2 * in_bad) / (good.sum() + 2)
    terms.promise[:] = (in_good - in_bad) / (in_good + in_bad + 0.02)

    own = np.flatnonzero(memory.link_words.is_own)
    owners, by_term = memory.link_words.link[own], Groups(memory.link_words.term[own], len(terms))
    terms.link_idf[:] = np.log((len(links) + 20) / (by_term.sum() + 1)).clip(0)
    terms.record[:] = by_term.sum(links.outcome[owners]) / (by_term.sum(links.is_known[owners]) + 2)


def load_regression() -> None:
    """Import what `regress_outcomes` needs, which takes about a second."""
    import_module("sklearn.linear_model")


def regress_outcomes(memory: Memory) -> None:
    """Fit how fetched links turned out to their words, folders and places in the page."""
    from scipy.sparse import csr_matrix
    from sklearn.linear_model import Ridge

    links, words = memory.links, memory.link_words
    rows = np.flatnonzero(links.is_known[words.link] & ~words.is_nearby)
    known, samples = np.unique(words.link[rows], return_inverse=True)
    used, features = np.unique(words.term[rows], return_inverse=True)
    if len(known) < 2:
        return
    counts = csr_matrix((np.ones(len(rows)), (samples, features)))
    model = Ridge(_RIDGE_PENALTY, solver="lsqr", tol=1e-2).fit(counts, links.outcome[known])
    memory.terms.effect[:] = 0
    memory.terms.effect[used] = model.coef_
