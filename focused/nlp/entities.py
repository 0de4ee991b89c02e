"""Named entities: the people, organisations and places of a page, and how to ask for one."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple, TypedDict

from focused.text.spelling import unaccented

if TYPE_CHECKING:
    from spacy.tokens import Doc

_TYPES = {
    **dict.fromkeys(("PERSON", "PER"), "person"),
    **dict.fromkeys(("GPE", "LOC", "FAC"), "location"),
    "ORG": "organization",
    "NORP": "group",
    "EVENT": "event",
    "WORK_OF_ART": "work",
}
"""Our type for each of spaCy's labels. Numbers and dates are left out."""

_OTHER_TYPE_NAMES = {"organisation": "organization", "org": "organization", "place": "location"}
_FILTER = re.compile(
    rf"(?<![^\s])(-?)({'|'.join(sorted({*_TYPES.values(), *_OTHER_TYPE_NAMES}))}):"
    r'(?:["“]([^"“”]+)["”]|([^\s"“”()]+))',
    re.IGNORECASE,
)
_AROUND_A_NAME = re.compile(r"^\W+|^[Tt]he\s+(?=\S)|['’]s?$|[^\w.)]+$")
_LONGEST_NAME = 80


class Entity(TypedDict):
    text: str
    type: str
    count: int


class EntityFilter(NamedTuple):
    """What `person:Darwin` asks of a page, or `-person:Darwin` forbids."""

    type: str
    name: str
    excludes: bool = False

    def __str__(self) -> str:
        name = self.name if self.name.isalnum() else '"' + re.sub('["“”]', " ", self.name) + '"'
        return f"{'-' * self.excludes}{self.type}:{name}"

    def allows(self, entities: Iterable[Entity]) -> bool:
        """Whether a page with these entities passes. `Darwin` finds "Charles Darwin" too."""
        name = _words(self.name)
        has_it = any(
            each["type"] == self.type and name in _words(each["text"]) for each in entities
        )
        return has_it != self.excludes


def split_entity_filters(query: str) -> tuple[str, list[EntityFilter]]:
    """Return a query in which each wanted name is a plain phrase, and the filters for its hits."""
    filters = []

    def as_phrase(match: re.Match[str]) -> str:
        minus, kind, name = match[1], match[2].lower(), match[3] or match[4]
        filters.append(EntityFilter(_OTHER_TYPE_NAMES.get(kind, kind), name, bool(minus)))
        return "" if minus else f'"{name}"'

    return _FILTER.sub(as_phrase, query), filters


def entities_of(paragraphs: Iterable[Doc]) -> list[Entity]:
    """Return a page's entities, commonest first."""
    counts: Counter[tuple[str, str]] = Counter()
    words: Counter[str] = Counter()
    for paragraph in paragraphs:
        words.update(token.text for token in paragraph)
        for span in paragraph.ents:
            name = " ".join(_AROUND_A_NAME.sub("", span.text).split())
            is_name = 1 < len(name) <= _LONGEST_NAME and any(map(str.isalpha, name))
            if span.label_ in _TYPES and is_name and not name.islower():
                counts[name, _TYPES[span.label_]] += 1
    # The model takes many a capital for a name: "Bake for an hour".
    counts = Counter(
        {key: n for key, n in counts.items() if key[0].isupper() or words[key[0].lower()] < n}
    )
    _join_surnames(counts)
    return [Entity(text=name, type=kind, count=n) for (name, kind), n in counts.most_common()]


def _join_surnames(counts: Counter[tuple[str, str]]) -> None:
    """Count "Darwin" as "Charles Darwin", on a page that names no other Darwin."""
    people = [name for name, kind in counts if kind == "person"]
    for surname in [name for name in people if " " not in name]:
        full_names = [name for name in people if name.endswith(f" {surname}")]
        if len(full_names) == 1:
            counts[full_names[0], "person"] += counts.pop((surname, "person"))


def _words(name: str) -> str:
    words = re.findall(r"\w+", unaccented(name.casefold()))
    return f" {' '.join(words)} "
