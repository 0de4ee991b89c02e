"""Find a scorer by its name or its import path."""

from focused.errors import WrongCall
from focused.plugins import load_class
from focused.scorers.scorer import Scorer

SCORERS = {
    "keyword": "focused.scorers.keyword.KeywordScorer",
    "tfidf": "focused.scorers.tfidf.TfidfScorer",
    "classifier": "focused.scorers.classifier.ClassifierScorer",
}


def scorer_class(name: str) -> type[Scorer]:
    """Return the scorer with this built-in name or import path."""
    found = load_class(name, Scorer, SCORERS)
    if found.score is Scorer.score:
        raise WrongCall(f"scorer {name!r} does not define score(self, page)")
    return found
