"""Writes `focused/text/locales.json` from the data of Babel and dateparser."""

import json
import re
from contextlib import suppress

import babel
from dateparser.data import language_locale_dict, language_order
from dateparser.languages.loader import default_loader

from tests.support.scrapy import ROOT

_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_UNITS = ("second", "minute", "hour", "day", "week", "month", "year")
_DATE_TAGS = {
    tag.lower(): tag
    for language in (name.partition("-")[0] for name in language_order)
    for tag in (language, *language_locale_dict[language])
}


def facts_of(tag):
    """Return the fields of a `Locale`, for a tag in lower case."""
    tags = (tag, tag.partition("-")[0], "en")
    dates = default_loader.get_locale(next(filter(None, map(_DATE_TAGS.get, tags)))).info
    numbers = next(filter(None, map(_cldr, tags)))
    return {
        "months": [dates[month] for month in _MONTHS],
        "is_month_first": dates.get("date_order") == "MDY",
        "time_units": {unit: [word.lower() for word in dates[unit]] for unit in _UNITS},
        "figures": dict(_figures(dates)),
        "decimal_mark": numbers.number_symbols["latn"]["decimal"],
        "magnitudes": dict(_magnitudes(numbers)),
    }


def _cldr(tag):
    with suppress(ValueError, babel.UnknownLocaleError):
        return babel.Locale.parse(tag, sep="-")


def _figures(dates):
    for rule in dates.get("simplifications", ()):
        for pattern, figure in rule.items():
            word = re.sub(r"^\(\?<.*?\)|\(\?=.*", "", pattern)
            if word.isalpha() and str(figure).isdecimal():
                yield word, str(figure)


def _magnitudes(numbers):
    for by_plural in numbers.compact_decimal_formats.values():
        for size, form in (each for forms in by_plural.values() for each in forms.items()):
            word = " ".join(re.sub("[0'.]", "", form.pattern).lower().split())
            # A single letter could as well be a unit, except in the scripts of East Asia.
            if word and not (len(word) == 1 and word < "\u3000") and "0" in form.pattern:
                yield word, int(size) // 10 ** (form.pattern.count("0") - 1)


def _tags():
    """Yield each language, commonest first, and its forms with a script and a region."""
    aliases = babel.core.get_global("language_aliases")
    names = [*sorted(babel.localedata.locale_identifiers()), *(a for a in aliases if len(a) == 2)]
    for name in (*_DATE_TAGS, *names):
        language, *rest = re.split("[-_]", name.lower())
        yield from (language, *(f"{language}-{subtag}" for subtag in rest))
        yield "-".join([language, *rest])


def write_table():
    facts = {tag: facts_of(tag) for tag in dict.fromkeys(_tags())}
    lines = []
    for tag, own in facts.items():
        parent = facts[tag.rpartition("-")[0] or "en"]
        if new := {name: fact for name, fact in own.items() if fact != parent[name] or tag == "en"}:
            lines.append(f'"{tag}":{json.dumps(new, ensure_ascii=False, separators=(",", ":"))}')
    (ROOT / "focused/text/locales.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")


if __name__ == "__main__":
    write_table()
