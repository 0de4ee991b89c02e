"""The words of a language that say nothing about a topic."""

from functools import cache
from importlib.resources import files
from itertools import takewhile

from focused.text.splitting import is_unspaced
from focused.text.wordlists import frequency_bands

_FUNCTION_WORD_FREQUENCY = 0.004


@cache
def stop_words(language: str) -> frozenset[str]:
    """Return the language's Snowball list, or else its commonest words, or else none."""
    if language in snowball_lists():
        return snowball_lists()[language]
    bands = takewhile(lambda band: band[0] >= _FUNCTION_WORD_FREQUENCY, frequency_bands(language))
    return frozenset(
        word for _, words in bands for word in words if not (word.isdigit() or is_unspaced(word))
    )


@cache
def snowball_lists() -> dict[str, frozenset[str]]:
    """Return the lists that come with the project, by language."""
    lists: dict[str, frozenset[str]] = {}
    for line in files("focused.text").joinpath("stop_words.txt").read_text("utf-8").splitlines():
        if not line.startswith("#"):
            language, *words = line.casefold().split()
            lists[language] = lists.get(language, frozenset()).union(words)
    return lists
