"""Learns term weights and embedding directions for the topic from the pages fetched so far."""

import numpy as np

from focused.scorers import ScoredPage
from focused.strategies.learned import marks
from focused.strategies.learned.memory import MAX_LINKS, Memory
from focused.strategies.table import Floats, Groups, Ints, from_bytes, unit
from focused.topic import as_written

_CORPUS_PAGES = 3
"""The corpus's word frequencies count as this many off-topic pages of the crawl."""
_MAX_IDF = 6
"""Without a cap, a part number that no corpus holds would outweigh the subject's name."""
_TITLE_SHARE = 0.3
_MARK_WEIGHT = 3.0
_RIDGE_PENALTY, _RIDGE_STEPS = 4.0, 6
_NEW_WORDS_A_PAGE, _CANDIDATES_A_PAGE = 3, 15
_MAX_WORDS, _REPORTED = 3000, 40


def weigh_topic(memory: Memory) -> None:
    """Compute the topic's term vector, with IDF taken from the crawl's off-topic pages."""
    terms, words = memory.terms, memory.page_words
    by_term = Groups(words.term, len(terms))
    off_topic = 1 - memory.pages.by_text
    in_corpus = np.exp(-terms.idf.clip(max=_MAX_IDF))
    holders = by_term.sum(off_topic[words.page]) + _CORPUS_PAGES * in_corpus
    terms.site_idf[:] = np.log((off_topic.sum() + _CORPUS_PAGES) / holders)
    terms.topic[:] = unit(terms.asked * terms.site_idf)
    if memory.examples:
        _add_examples(memory, off_topic)
    wanted, weights, pull = marks.contrast(memory)
    if pull:
        surplus = by_term.sum(tfidf_weights(memory, slice(None)) * weights[words.page]).clip(0)
        shared = by_term.sum(wanted[words.page])
        terms.topic[:] = unit(terms.topic + pull * unit(surplus**0.7 * shared))


def _add_examples(memory: Memory, off_topic: Floats) -> None:
    terms, words, count = memory.terms, memory.page_words, memory.examples
    by_term = Groups(words.term, len(terms))
    rows = slice(0, int(np.searchsorted(words.page, count)))
    of_examples = Groups(words.term[rows], len(terms))
    terms.examples[:] = of_examples.sum(tfidf_weights(memory, rows)) / count
    # Favour words that several examples share over those that only one has.
    shared = of_examples.sum()
    titles = unit(of_examples.sum(words.in_title[rows]) * terms.site_idf * shared)
    terms.topic[:] = unit(terms.topic + unit(terms.examples**0.7 * shared) + _TITLE_SHARE * titles)

    openings = of_examples.sum(words.in_opening[rows]) / count
    elsewhere = by_term.sum(off_topic[words.page] * words.in_opening) + 0.1
    lift = np.log((openings + 0.02) / (elsewhere / (off_topic.sum() + 2) + 0.02)).clip(0)
    typical = (openings - 0.7 / count).clip(0) * lift
    terms.opening[:] = typical / (typical @ openings + 0.5)


def tfidf_weights(memory: Memory, rows: slice) -> Floats:
    """Return the TF-IDF weights of these rows of `page_words`, of length 1 for each page."""
    words = memory.page_words
    pages, weights = words.page[rows], words.weight[rows] * memory.terms.site_idf[words.term[rows]]
    lengths = np.sqrt(Groups(pages).sum(weights**2)) + 1e-9
    vectors: Floats = weights / lengths[pages]
    return vectors


def weigh_words(memory: Memory) -> None:
    """Weigh each term by how well it predicts an on-topic page, in pages and in links."""
    terms, words, links = memory.terms, memory.page_words, memory.links
    by_term, (good, bad) = Groups(words.term, len(terms)), good_and_bad(memory)
    in_bad = (by_term.sum(bad[words.page]) + 2 * np.exp(-terms.idf)) / (bad.sum() + 2)
    in_good = (by_term.sum(good[words.page]) + 2 * in_bad) / (good.sum() + 2)
    terms.promise[:] = (in_good - in_bad) / (in_good + in_bad + 0.02)

    link, term = memory.link_words.link, memory.link_words.term
    terms.link_idf[:] = np.log((len(links) + 20) / (Groups(term, len(terms)).sum() + 1)).clip(0)
    is_judged = links.is_judged[link]
    terms.record[:] = terms.effect[:] = 0
    if is_judged.any():
        judged, sample = np.unique(link[is_judged], return_inverse=True)
        used, feature = np.unique(term[is_judged], return_inverse=True)
        outcomes, by_term = links.outcome[judged], Groups(feature)
        terms.record[used] = by_term.sum(outcomes[sample]) / (by_term.sum() + 2)
        terms.effect[used] = _ridge(sample, feature, outcomes - outcomes.mean())


def find_directions(memory: Memory) -> None:
    """Compute the embedding directions of the stated topic, of good pages and of good links."""
    directions, links = memory.directions, memory.links
    vectors, (good, bad) = from_bytes(memory.pages.vector), good_and_bad(memory)
    background = directions.background[:] = bad @ vectors / (bad.sum() + 2)
    examples = vectors[: memory.examples].sum(axis=0) - memory.examples * background
    wanted = unit(unit(directions.typed) + unit(examples))
    directions.stated[:] = unit(wanted - directions.unwanted / 2)
    _, weights, pull = marks.contrast(memory)
    if pull:
        directions.stated[:] = unit(directions.stated + pull * unit(weights @ vectors))
    directions.good_pages[:] = (good @ vectors - good.sum() * background) / (good.sum() + 2)

    if len(judged := np.flatnonzero(links.is_judged)):
        surprise = links.outcome[judged] - links.outcome[judged].mean()
        total = surprise @ from_bytes(links.vector[judged])
        directions.good_links[:] = total / (np.abs(surprise).sum() + 4)
    # A huge page's links stand in memory all at once, and as floats they would take 50 MB more.
    for start in range(0, len(links), 2 * MAX_LINKS):
        compare_links(memory, slice(start, start + 2 * MAX_LINKS))


def compare_links(memory: Memory, chosen: Ints | slice) -> None:
    """Project these links' embeddings on the three directions."""
    directions, links = memory.directions, memory.links
    axes = np.array([directions.stated, directions.good_pages, directions.good_links], np.float32)
    products = links.vector[chosen].astype(np.float32) @ (axes.T / 127)
    links.meaning[chosen], links.like_good_pages[chosen], links.like_good_links[chosen] = products.T


def good_and_bad(memory: Memory) -> tuple[Floats, Floats]:
    """Return each page's weight as a positive and as a negative training sample.

    The weights depend on the text, the topic and the marks. If learned weights chose their own
    samples, the topic would drift, from birds to dinosaurs.
    """
    pages = memory.pages
    weights = np.where(pages.is_marked, _MARK_WEIGHT, 1.0)
    # Squaring gives uncertain pages little weight.
    return weights * pages.by_text**2, weights * (1 - pages.by_text) ** 2


def _ridge(sample: Ints, feature: Ints, targets: Floats) -> Floats:
    """Return ridge regression's weights for a sparse binary matrix, by conjugate gradients.

    Importing scikit-learn for this would cost as much CPU as a hundred pages.
    """
    by_sample, by_feature = Groups(sample), Groups(feature)
    step = residual = by_feature.sum(targets[sample])
    weights = np.zeros(len(step))
    for _ in range(_RIDGE_STEPS):
        if (size := residual @ residual) < 1e-9:
            break
        image = by_feature.sum(by_sample.sum(step[feature])[sample]) + _RIDGE_PENALTY * step
        rate = size / (step @ image)
        weights, residual = weights + rate * step, residual - rate * image
        step = residual + (residual @ residual) / size * step
    return weights


class Glossary(dict[str, str]):
    """Maps a stem to a word as an on-topic page wrote it, for the report."""

    def read(self, page: ScoredPage, row: int, memory: Memory) -> None:
        """Look up the most promising words of the page in this row of memory."""
        words, terms = memory.page_words, memory.terms
        rows = slice(*words.page.searchsorted([row, row + 1]))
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
        words, (good, _) = memory.page_words, good_and_bad(memory)
        share = Groups(words.term, len(memory.terms)).sum(good[words.page]) / (good.sum() + 1)
        worth: Floats = memory.terms.promise * np.sqrt(share)
        found = {
            word: round(float(worth[memory.term_numbers[term]]), 3)
            for term, word in self.items()
            if term in memory.term_numbers and any(map(str.isalpha, word))
        }
        ranked = sorted(found.items(), key=lambda pair: (-pair[1], pair[0]))
        return [(word, weight) for word, weight in ranked[:_REPORTED] if weight > 0]
