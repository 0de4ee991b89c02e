"""How likely each fetched page is to be on topic: by its text, and by the company it keeps."""

import numpy as np

from focused.strategies.memory import Memory
from focused.strategies.table import Floats, Groups, logistic
from focused.strategies.vocabulary import page_vectors
from focused.strategies.weights import Signals, Weights

_LIKENESS_OF_UNKNOWN_PEERS = 0.1
_PAGES_TO_LEARN_WORDS = 10


def judge_pages(memory: Memory, weights: Weights, first: int) -> None:
    """Read the pages from `first` on anew, and settle their relevance."""
    pages = memory.pages
    texts = text_signals(memory, first)
    by_text = [weights.weigh(model, signals) for model, signals in texts.items()]
    pages.by_text[first:] = np.mean(by_text, axis=0)
    estimate = logistic(weights.weigh("page", company_signals(memory, first)))
    pages.relevance[first:] = np.where(pages.verdict[first:] < 0, estimate, pages.verdict[first:])
    memory.links.is_known[pages.link[first:]] = True
    memory.links.outcome[pages.link[first:]] = pages.relevance[first:]


def text_signals(memory: Memory, first: int) -> dict[str, Signals]:
    """Return the signals of the pages from `first` on, for each way the topic was stated in."""
    pages, words, terms = memory.pages, memory.page_words, memory.terms
    rows = slice(int(np.searchsorted(words.page, first)), None)
    by_page, term = Groups(words.page[rows] - first, len(pages) - first), words.term[rows]
    form = {
        "length": pages.length[first:],
        "link_share": pages.link_share[first:],
        "opening_topic": np.sqrt(by_page.sum(words.in_opening[rows] * terms.topic[term] ** 2)),
    }
    signals = {}
    if terms.asked.any() or not memory.examples:
        names = ("score", "clauses", "density", "title_fit", "opening_fit")
        signals["query"] = form | {name: getattr(pages, name)[first:] for name in names}
    if memory.examples:
        vectors = page_vectors(memory, rows)
        likeness = by_page.sum(vectors * terms.examples[term])
        # The first pages are read with their site's template, whose words then look promising.
        trust = min(1, (len(pages) - memory.given) / _PAGES_TO_LEARN_WORDS)
        signals["examples"] = form | {
            "likeness": np.log(likeness + 0.005),
            "as_like_as_peers": np.minimum(likeness / (_likeness_of_peers(memory) + 0.02), 1.5),
            "opening": by_page.sum(words.in_opening[rows] * terms.opening[term]),
            "promise": trust * by_page.sum(vectors**2 * terms.promise[term]),
        }
    return signals


def company_signals(memory: Memory, first: int) -> Signals:
    """Return what the link graph says about the pages from `first` on."""
    pages, edges, links = memory.pages, memory.edges, memory.links
    # Neighbours count by their text alone, or a cluster of near misses would vouch for itself.
    relevance = np.where(pages.verdict < 0, logistic(pages.by_text), pages.verdict)
    usual = relevance[memory.given :].mean()
    rows = slice(int(np.searchsorted(edges.page, first)), None)
    source, link = edges.page[rows], edges.link[rows]
    by_page, by_link = Groups(source - first, len(pages) - first), Groups(edges.link, len(links))
    parents = by_link.sum()[link]

    page_of_link = np.full(len(links), -1)
    page_of_link[pages.link[memory.given :]] = np.arange(memory.given, len(pages))
    target = page_of_link[link]
    strength = np.where(edges.in_content[rows], 1, 0.5) * (target >= 0) / np.sqrt(parents + 1)

    # Pages that link to the same things are alike: those of one section share its menu.
    lean = relevance - usual
    their_lean = (by_link.sum(lean[edges.page])[link] - lean[source]) / (parents + 1)
    return {
        "text": pages.by_text[first:],
        "links_to": by_page.mean(relevance[target] - 0.5, strength, 0.3),
        "same_links": by_page.mean(their_lean, (parents - 1) * their_lean**2, 0.1),
        "anchors": links.fit[pages.link[first:]],
        "usual": np.full(len(pages) - first, usual),
    }


def recent_success(memory: Memory) -> float:
    """Return 0 if the last several pages were off topic, and 1 if they were mostly on it."""
    relevance: Floats = memory.pages.relevance[memory.given :][::-1]
    if not len(relevance):
        return 0.0
    recency = 0.85 ** np.arange(len(relevance))
    return min(1.0, 2 * float(recency @ relevance**2 / recency.sum()))


def _likeness_of_peers(memory: Memory) -> float:
    """Return the mean cosine between two different examples."""
    if (count := memory.examples) < 2:
        return _LIKENESS_OF_UNKNOWN_PEERS
    mean = memory.terms.examples
    return max((count * float(mean @ mean) - 1) / (count - 1), 0.01)
