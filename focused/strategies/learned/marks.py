"""Pages whose verdict a mark, a reader or the scorer has fixed, and what they say of the others."""

import numpy as np

from focused.scorers import ScoredPage, Topic
from focused.scorers.topic import SCORERS
from focused.strategies.learned.memory import Memory
from focused.strategies.table import Flags, Floats, Ints, from_bytes, logistic
from focused.text.embeddings import Vectors, unit

NEAR_MISS = 0.3
"""The relevance of a page on the subject that fails a condition. Its links are still good."""

_RULED_OUT = 0.05
_SHARED_VARIANCE, _OWN_VARIANCE = 1.0, 20.0
_NEWTON_STEPS, _LEAST_CURVATURE = 8, 0.15
_STRONGEST_PULL, _MARKS_FOR_HALF_PULL = 1.5, 3
_LINK_BONUS, _HUB_BONUS = 0.3, 0.7


def fixed_verdict(topic: Topic, page: ScoredPage) -> float:
    """Return the page's relevance if the model may not overrule the scorer, or else -1."""
    if topic.scorer_name not in SCORERS:
        return 0.95 if page.relevant else page.score / 2
    has_exclusions = any(query.exclusions for query in topic.keywords)
    has_exclusions |= bool(topic.about and topic.about.unwanted)
    return 0.0 if has_exclusions and page.score < _RULED_OUT else -1.0


def correction(memory: Memory, first: int) -> Floats:
    """Return what to add to the log-odds, where the model was wrong about similar marked pages.

    This is Gaussian-process classification, with the model's log-odds as its prior mean.
    """
    pages = memory.pages
    if not len(marked := np.flatnonzero(pages.is_marked | pages.is_read)):
        return np.zeros(len(pages) - first)
    # Less what the crawl's pages have in common, embeddings tell its kinds of page apart.
    usual = from_bytes(pages.vector[memory.fetched]).mean(axis=0)

    def vectors(rows: slice | Ints) -> Vectors:
        return unit(from_bytes(pages.vector[rows]) - usual)

    samples = vectors(marked)
    if first == memory.given:
        kernel = _SHARED_VARIANCE + _OWN_VARIANCE * samples @ samples.T
        prior, effects = pages.log_odds[marked], np.zeros(len(marked))
        for _ in range(_NEWTON_STEPS):
            chances = logistic(prior + kernel @ effects)
            curvature = (chances * (1 - chances)).clip(_LEAST_CURVATURE)[:, None] * kernel
            errors = pages.verdict[marked] - chances - effects
            effects += np.linalg.solve(curvature + np.eye(len(marked)), errors)
        pages.mark_effect[marked] = effects
    likeness = vectors(slice(first, None)) @ samples.T
    shift: Floats = (_SHARED_VARIANCE + _OWN_VARIANCE * likeness) @ pages.mark_effect[marked]
    return shift


def contrast(memory: Memory) -> tuple[Flags, Floats, float]:
    """Return what Rocchio's feedback needs to move the topic towards the wanted pages.

    That is: which pages are wanted; each page's weight in their mean less that of the unwanted
    ones; and how far to move, which is 0 until there are both.
    """
    pages = memory.pages
    is_judged = pages.is_marked | pages.is_read
    wanted, unwanted = is_judged & (pages.verdict > 0.5), is_judged & (pages.verdict < 0.5)
    fewer = min(wanted.sum(), unwanted.sum())
    weights = wanted / max(wanted.sum(), 1) - unwanted / max(unwanted.sum(), 1)
    return wanted, weights, _STRONGEST_PULL * fewer / (fewer + _MARKS_FOR_HALF_PULL)


def link_bonus(memory: Memory, chosen: Ints) -> Floats | float:
    """Return what to add to links' log-odds, by how far their words lean to the wanted pages.

    A tag or a category gets more, or a crawl would stay in a listing that pays fairly well.
    """
    _, weights, pull = contrast(memory)
    if not pull:
        return 0.0
    links, direction = memory.links, weights @ from_bytes(memory.pages.vector)
    lean = from_bytes(links.vector) @ unit(direction.astype(np.float32))
    bonus = _LINK_BONUS + _HUB_BONUS * (links.is_tag | links.is_category)[chosen]
    shift: Floats = pull * bonus * (lean[chosen] - lean.mean()) / (lean.std() + 1e-3)
    return shift
