"""The one place that says whether a page is `relevant`."""

from collections.abc import Set
from dataclasses import dataclass

from focused.scorers import ScoredPage, Topic

DEFAULT_KINDS = frozenset({"content"})
_UNDECIDED = 0.5


@dataclass(frozen=True)
class Verdict:
    relevant: bool
    confidence: float


def verdict_on(
    page: ScoredPage, topic: Topic, confidence: float | None, kinds: Set[str] = DEFAULT_KINDS
) -> Verdict:
    """Judge a page by the strategy's `confidence` in it, or by its score if there is none.

    Only a page of one of these `kinds` can be relevant.
    """
    is_wanted = page.document.kind in kinds
    if confidence is None:
        return Verdict(is_wanted and page.relevant, page.confidence)
    is_on_topic = page.relevant if confidence == _UNDECIDED else confidence > _UNDECIDED
    return Verdict(is_wanted and is_on_topic, confidence)
