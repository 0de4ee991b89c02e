"""How likely each fetched page is to be on topic: by its text, and by the pages around it."""

import numpy as np

from focused.scorers import ScoredPage, Topic
from focused.strategies.learned import marks
from focused.strategies.learned.memory import Memory
from focused.strategies.learned.network import Model, Signals
from focused.strategies.learned.pages import is_foreign
from focused.strategies.learned.sections import in_section
from focused.strategies.learned.vocabulary import good_and_bad, tfidf_weights
from focused.strategies.table import Groups, Ints, from_bytes, logistic
from focused.text.embeddings import Vectors, unit

_FROM_TEXT = (
    *("is_listing", "length", "link_share", "score", "clauses", "density"),
    *("title_fit", "title_meaning", "opening_fit", "tags_fit"),
)
_LIKENESS_OF_UNKNOWN_PEERS = 0.1
_PAGES_TO_LEARN_WORDS = 10
_BEST_PAGES = 5
_SECTION_BONUS, _FOREIGN_SECTION_BONUS = 0.4, 3.5
"""Added to the log-odds of a page that its own site files under the topic. A section may be broader
than the topic, so it only tips a doubtful page, unless the page's language hides its subject."""
_MAX_WEIGHT = {
    "keyword": (0.5, 0.65),
    "meaning": (0.55, 0.75),
    "tfidf": (0.7, 0.9),
    "classifier": (0.7, 0.9),
}
"""The model's greatest weight, by scorer: on pages that the scorer accepts, and that it rejects."""
_PAGES_TO_OVERRULE, _DECAY_PER_MARK = 15, 0.7


def judge_pages(memory: Memory, model: Model, setting: Signals, first: int) -> None:
    """Estimate the relevance of the pages from `first` on."""
    pages, links, count = memory.pages, memory.links, len(memory.pages) - first
    verdict, text = pages.verdict[first:], from_text(memory, first)
    pages.log_odds[first:] = model["text"](setting | text, count)
    # Marks act on `by_text`, since the words and directions that rate links are learned from it.
    by_text = logistic(pages.log_odds[first:] + marks.correction(memory, first))
    pages.by_text[first:] = np.where(verdict < 0, by_text, verdict)
    pages.closeness[first:] = (text["centred_meaning"] + 0.2).clip(0, 1)
    log_odds = model["page"](setting | from_neighbours(memory, first), count)
    if crowd := memory.crowd():
        bonus = np.where(pages.is_foreign[first:], _FOREIGN_SECTION_BONUS, _SECTION_BONUS)
        log_odds += crowd * bonus * in_section(memory, first)
    estimate = logistic(log_odds)
    pages.relevance[first:] = np.where(verdict < 0, estimate, verdict)
    links.is_judged[pages.link[first:]] = ~pages.is_listing[first:]
    links.outcome[pages.link[first:]] = pages.relevance[first:] * ~pages.is_listing[first:]


def model_weight(topic: Topic, page: ScoredPage, pages_seen: int, marked: int) -> float:
    """Return the model's weight in a page's confidence. Above 0.5 it can overrule the scorer."""
    against, in_favour = _MAX_WEIGHT[topic.scorer_name]
    is_unmatched = not page.score and not is_foreign(topic, page)
    if topic.counter_examples or (topic.about and topic.about.unwanted) or is_unmatched:
        in_favour = 0.5  # never accept a page that the scorer may have excluded
    weight = against if page.relevant else in_favour
    # Examples give a rough threshold, to overrule at once. Typed words hold for the first pages.
    if not topic.examples:
        weight = 0.5 + (weight - 0.5) * min(max(pages_seen / _PAGES_TO_OVERRULE - 1, 0), 1)
    return 1 - (1 - weight) * _DECAY_PER_MARK**marked


def from_text(memory: Memory, first: int) -> Signals:
    """Return how the words and embeddings of the pages from `first` on fit the stated topic."""
    pages, words, terms, directions = (
        memory.pages,
        memory.page_words,
        memory.terms,
        memory.directions,
    )
    rows = slice(int(np.searchsorted(words.page, first)), None)
    by_page, term = Groups(words.page[rows] - first, len(pages) - first), words.term[rows]
    weights, in_opening = tfidf_weights(memory, rows), words.in_opening[rows]
    likeness = by_page.sum(weights * terms.examples[term])
    centred, examples = (
        _centred(memory, slice(first, None)),
        _centred(memory, slice(memory.examples)),
    )
    return {
        **{name: getattr(pages, name)[first:] for name in _FROM_TEXT},
        "cosine": np.log(by_page.sum(weights * terms.topic[term]) + 0.005),
        "opening_topic": np.sqrt(by_page.sum(in_opening * terms.topic[term] ** 2)),
        "like_examples": np.log(likeness + 0.005),
        "as_like_as_peers": np.minimum(likeness / (_likeness_of_peers(memory) + 0.02), 1.5),
        "opens_like_examples": by_page.sum(in_opening * terms.opening[term]),
        "meaning": from_bytes(pages.vector[first:]) @ directions.stated,
        "centred_meaning": centred @ directions.stated,
        "nearest_example": (centred @ examples.T).max(axis=1, initial=0),
        "examples_agree": np.linalg.norm(examples.sum(axis=0)) / max(memory.examples, 1),
    }


def from_neighbours(memory: Memory, first: int) -> Signals:
    """Return the signals from linked and similar pages, for the pages from `first` on.

    Neighbours count by their text alone, or a cluster of near misses would reinforce itself.
    """
    pages, by_text = memory.pages, memory.pages.by_text
    log_odds = np.log((by_text + 0.002) / (1.002 - by_text))
    return {
        "text": log_odds[first:],
        "usual": by_text[memory.fetched].mean(),
        "best": np.sort(by_text[memory.fetched])[-_BEST_PAGES:].mean(),
        "pages_known": np.log(len(pages)),
        "is_listing": pages.is_listing[first:],
        "anchor_fit": memory.links.fit[pages.link[first:]],
        **_from_good_pages(memory, first),
        **_from_graph(memory, first),
    }


def recent_success(memory: Memory, fading: float) -> float:
    """Return the recent harvest rate: a moving average that decays by `fading` a page."""
    outcomes = memory.links.outcome[memory.pages.link[memory.fetched]][::-1]
    recency = fading ** np.arange(len(outcomes))
    return float(recency @ outcomes / (recency.sum() + 0.5))


def _from_good_pages(memory: Memory, first: int) -> Signals:
    words, pages, (good, _) = memory.page_words, memory.pages, good_and_bad(memory)
    rows = slice(int(np.searchsorted(words.page, first)), None)
    promise = tfidf_weights(memory, rows) ** 2 * memory.terms.promise[words.term[rows]]
    # The first pages are read with their site's template, whose words then look promising.
    trust = min(1, (len(pages) - memory.given) / _PAGES_TO_LEARN_WORDS)
    likeness = _centred(memory, slice(first, None)) @ memory.directions.good_pages
    return {
        "promise": trust * Groups(words.page[rows] - first, len(pages) - first).sum(promise),
        "like_good_pages": likeness,
        "own_weight": good[first:] / (good.sum() + 2),
    }


def _from_graph(memory: Memory, first: int) -> Signals:
    pages, edges, links = memory.pages, memory.edges, memory.links
    by_text, count = pages.by_text, len(pages) - first
    page_of_link = np.full(len(links), -1)
    page_of_link[pages.link[memory.fetched]] = np.arange(memory.given, len(pages))
    target, by_link = page_of_link[edges.link], Groups(edges.link, len(links))

    out = slice(int(np.searchsorted(edges.page, first)), None)
    source, link = edges.page[out], edges.link[out]
    by_source, parents = Groups(source - first, count), by_link.sum()[link]
    strength = np.where(edges.in_content[out], 1, 0.5) * (target[out] >= 0) / np.sqrt(parents + 1)
    # Pages that link to the same things are alike: those of one section share its menu.
    lean = by_text - by_text[memory.fetched].mean()
    their_lean = (by_link.sum(lean[edges.page])[link] - lean[source]) / (parents + 1)

    fetched = np.flatnonzero((target >= 0) & edges.in_content)
    parent, child = edges.page[fetched], target[fetched]
    by_parent, is_content = Groups(parent, len(pages)), ~pages.is_listing[child]
    total, children = by_parent.sum(by_text[child] * is_content), by_parent.sum(is_content)
    parent, child = parent[child >= first], child[child >= first]
    by_child, listing, is_listed = (
        Groups(child - first, count),
        pages.link[parent],
        pages.is_listing[parent],
    )
    siblings = (total[parent] - by_text[child]) / (children[parent] + 0.5)
    return {
        "links_to": by_source.mean(by_text[target[out]] - 0.5, strength, 0.3),
        "same_links": by_source.mean(their_lean, (parents - 1) * their_lean**2, 0.1),
        "same_tags": by_source.mean(their_lean, edges.is_own_tag[out] * (parents - 1), 1),
        "linked_from": by_child.mean(by_text[parent] - 0.5, ~is_listed, 0.5),
        "siblings": by_child.max(siblings * is_listed),
        "listing_fit": by_child.max(links.fit[listing] * is_listed),
        "listing_clauses": by_child.max(links.anchor_clauses[listing] * is_listed),
        "listing_meaning": by_child.max(links.meaning[listing] * is_listed),
    }


def _centred(memory: Memory, rows: slice | Ints) -> Vectors:
    """Return these pages' embeddings less the mean off-topic one, at length 1."""
    background = memory.directions.background.astype(np.float32)
    return unit(from_bytes(memory.pages.vector[rows]) - background)


def _likeness_of_peers(memory: Memory) -> float:
    """Return the mean cosine between two different examples."""
    if (count := memory.examples) < 2:
        return _LIKENESS_OF_UNKNOWN_PEERS
    mean = memory.terms.examples
    return max((count * float(mean @ mean) - 1) / (count - 1), 0.01)
