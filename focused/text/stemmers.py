"""The stemmers that can be chosen by name."""

from collections.abc import Callable
from importlib.util import find_spec

import Stemmer

from focused.errors import WrongCall, did_you_mean

STEMMERS = ("snowball", "porter", "krovetz", "none")

_SNOWBALL_NAMES = {"nn": "no", "hr": "sr", "bs": "sr", "ms": "id"}


def check_stemmer(name: str) -> None:
    """Raise WrongCall unless a stemmer of this name can be used."""
    if name not in STEMMERS:
        raise WrongCall(f"unknown stemmer {name!r}: {did_you_mean(name, STEMMERS)}")
    if name == "krovetz" and find_spec("krovetzstemmer") is None:
        raise WrongCall("stemmer=krovetz needs an extra package: pip install krovetzstemmer")


def stem_function(name: str, language: str) -> Callable[[str], str]:
    """Return the function from a lower-case word to its stem.

    Porter and Krovetz know only English, so other languages get Snowball in their place.
    """
    if name == "none":
        return str
    if name == "krovetz" and language == "en":
        from krovetzstemmer import Stemmer as Krovetz

        krovetz = Krovetz().stem
        return lambda word: krovetz(word) if word.isascii() else word
    algorithm = _SNOWBALL_NAMES.get(language, language)
    if name == "porter" and language == "en":
        algorithm = "porter"
    try:
        # Without its cache a stemmer keeps nothing between calls, so threads can share it.
        stem: Callable[[str], str] = Stemmer.Stemmer(algorithm, 0).stemWord
    except KeyError:
        return str
    return stem
