"""Name the language of a page or of a query."""

import math
import re
from collections.abc import Iterable
from contextlib import suppress

import pycld2

from focused.errors import WrongCall, did_you_mean
from focused.text.stop_words import snowball_lists
from focused.text.wordlists import frequency_bands

DEFAULT_LANGUAGE = "en"

_OTHER_CODES = {
    "iw": "he",
    "jw": "jv",
    "in": "id",
    "nb": "no",
    "fil": "tl",
    "jp": "ja",
    "cn": "zh",
    "eng": "en",
    "deu": "de",
    "ger": "de",
    "fra": "fr",
    "fre": "fr",
    "spa": "es",
    "ita": "it",
    "por": "pt",
    "nld": "nl",
    "rus": "ru",
    "jpn": "ja",
    "zho": "zh",
    "chi": "zh",
}
_CODES_BY_NAME = {
    name.lower(): _OTHER_CODES.get(code, code) for name, code in pycld2.LANGUAGES if len(code) == 2
}
_CODES = frozenset(_CODES_BY_NAME.values()) - {"xx", "un"}

_SAMPLE_LENGTH = 400
_ENOUGH_LETTERS = 150
_CHARACTERS_PER_THE = 250
_LETTERS = re.compile(r"[^\W\d_]+")
_BEYOND_LATIN = re.compile("[\u0370-\u1dff\u1f00-\u1fff\u3040-\ud7ff\uff66-\uff9f]")
# The languages in Latin letters that a few words are tried against.
_QUERY_LANGUAGES = ("de", "fr", "es", "it", "pt", "nl", "sv", "da", "no", "fi", "pl", "cs", "tr")
_UNLISTED_FREQUENCY = 1e-7
_ODDS_FOR_ENGLISH = 30


def language_code(tag: str) -> str:
    """Return the ISO 639-1 code for `de`, `de-AT`, `de_DE` or `German`; "" for anything else."""
    first = re.split(r"[-_,;\s]", tag.strip().lower(), maxsplit=1)[0]
    code = _OTHER_CODES.get(first) or _CODES_BY_NAME.get(first, first)
    return code if code in _CODES else ""


def check_language(tag: str) -> str:
    """Return the code of a language that the user named."""
    if code := language_code(tag):
        return code
    hint = did_you_mean(tag, _CODES_BY_NAME)
    if not hint.endswith("?"):
        hint = "give a two-letter code such as en, de or ja"
    raise WrongCall(f"unknown language {tag!r}: {hint}")


def detect_language(text: str, declared: str = "") -> str:
    """Return the declared language, unless there is none or the text is plainly in another."""
    declared = language_code(declared)
    expected = declared or DEFAULT_LANGUAGE
    sample = _sample(text)
    if expected == "en" and sample.count(" the ") * _CHARACTERS_PER_THE > len(sample):
        return expected  # which spares most of the web the detector
    shares = _language_shares(sample)
    if not shares:
        return expected
    found = max(shares, key=shares.__getitem__)
    if found == expected or shares.get(declared, 0) >= 25:
        return expected
    words = _LETTERS.findall(sample.casefold())
    letters = sum(map(len, words))
    if 3 * len(_BEYOND_LATIN.findall(sample)) > letters:
        # The script rules out English, but tells Chinese from Japanese only at some length.
        keeps_declaration = declared and declared != DEFAULT_LANGUAGE and letters < 50
        return declared if keeps_declaration else found
    if found not in snowball_lists():
        return found if letters >= _ENOUGH_LETTERS and _reads_as_prose(sample) else expected
    # Names, code and tables fool the detector, but they lack a language's little words.
    little_words = snowball_lists()[found] - snowball_lists().get(expected, frozenset())
    evidence = [word for word in words if len(word) > 1 and word in little_words]
    is_plain = len(set(evidence)) >= (4 if declared else 2) and len(evidence) >= len(words) / 16
    return found if is_plain else expected


def guess_query_language(query: str) -> str:
    """Return the language in which a few words are likeliest. In doubt it is English."""
    if _BEYOND_LATIN.search(query):
        shares = _language_shares(query, best_effort=True)
        shares.pop(DEFAULT_LANGUAGE, None)
        return max(shares, key=shares.__getitem__, default=DEFAULT_LANGUAGE)
    words = set(_LETTERS.findall(query.casefold()))
    in_english = _frequencies(words, DEFAULT_LANGUAGE)
    if all(frequency > _UNLISTED_FREQUENCY for frequency in in_english):
        return DEFAULT_LANGUAGE
    likelihoods = {code: _log_sum(_frequencies(words, code)) for code in _QUERY_LANGUAGES}
    likelihoods[DEFAULT_LANGUAGE] = _log_sum([*in_english, _ODDS_FOR_ENGLISH])
    return max(likelihoods, key=likelihoods.__getitem__)


def _sample(text: str) -> str:
    """Take from three places, since a page may open or close in another language."""
    if len(text) <= 3 * _SAMPLE_LENGTH:
        return text
    step = len(text) // 3
    return " ".join(text[start : start + _SAMPLE_LENGTH] for start in (0, step, 2 * step))


def _language_shares(text: str, best_effort: bool = False) -> dict[str, int]:
    """Return the percentage of the text in each language that CLD2 is sure of."""
    text = " ".join(text.split())
    if not text.isprintable():  # CLD2 refuses control characters
        text = "".join(filter(str.isprintable, text))
    with suppress(pycld2.error):
        is_sure, _, guesses = pycld2.detect(text, isPlainText=True, bestEffort=best_effort)
        if is_sure or best_effort:
            return {code: share for _, tag, share, _ in guesses if (code := language_code(tag))}
    return {}


def _reads_as_prose(text: str) -> bool:
    words = text.split()
    return sum(word.isalpha() and word.islower() for word in words) >= len(words) / 2


def _frequencies(words: set[str], language: str) -> list[float]:
    found = dict.fromkeys(words, _UNLISTED_FREQUENCY)
    for frequency, band in frequency_bands(language):
        found.update(dict.fromkeys(words.intersection(band), frequency))
    return list(found.values())


def _log_sum(numbers: Iterable[float]) -> float:
    return math.fsum(map(math.log, numbers))
