"""The one place that says whether a page is `relevant`."""

from collections.abc import Set
from dataclasses import dataclass

from focused.scorers import ScoredPage, Topic

DEFAULT_KINDS = frozenset({"content"})

_SURELY_NOT, _SURELY = 0.35, 0.55


@dataclass(frozen=True)
class Verdict:
    relevant: bool
    confidence: float


def verdict_on(
    page: ScoredPage, topic: Topic, confidence: float | None, kinds: Set[str] = DEFAULT_KINDS
) -> Verdict:
    """Judge a page by its score, and by the strategy's `confidence` in it if there is one.

    Only a page of one of these `kinds` can be relevant.
    """
    if page.document.kind not in kinds:
        return Verdict(False, page.score if confidence is None else confidence)
    if confidence is None:
        return Verdict(page.relevant, page.score)
    # A threshold from a few examples is rough, so the site may show it to be clearly wrong.
    if topic.scorer_name in ("tfidf", "classifier"):
        may_be_more = page.score > 0 and not topic.counter_examples
        if confidence < _SURELY_NOT or (confidence > _SURELY and may_be_more):
            return Verdict(confidence > _SURELY, confidence)
    return Verdict(page.relevant, confidence)
