"""Find a scorer by its name or its import path."""

from importlib import import_module

from focused.errors import WrongCall, did_you_mean
from focused.scorers.base import Scorer
from focused.scorers.classifier import ClassifierScorer
from focused.scorers.keyword import KeywordScorer
from focused.scorers.tfidf import TfidfScorer

SCORERS: dict[str, type[Scorer]] = {
    "keyword": KeywordScorer,
    "tfidf": TfidfScorer,
    "classifier": ClassifierScorer,
}


def scorer_class(name: str) -> type[Scorer]:
    """Return the class for `tfidf`, `package.module.Class` or `package.module:Class`."""
    if name in SCORERS:
        return SCORERS[name]
    module_name, _, class_name = name.replace(":", ".").rpartition(".")
    if not module_name:
        raise WrongCall(f"unknown scorer {name!r}: {did_you_mean(name, SCORERS)}")
    try:
        module = import_module(module_name)
    except Exception as error:  # a user's module can fail in any way
        cause = f"{type(error).__name__}: {error}".splitlines()[0]
        raise WrongCall(f"scorer {name!r} cannot be imported: {cause}") from error
    found = getattr(module, class_name, None)
    if found is None:
        classes = [key for key, value in vars(module).items() if isinstance(value, type)]
        hint = did_you_mean(class_name, classes) if classes else "it defines no class"
        raise WrongCall(f"scorer: {module_name} has no {class_name!r}: {hint}")
    if not (isinstance(found, type) and issubclass(found, Scorer)):
        raise WrongCall(f"scorer {name!r} is not a subclass of focused.scorers.Scorer")
    if found.score is Scorer.score:
        raise WrongCall(f"scorer {name!r} does not define score(self, page)")
    return found
