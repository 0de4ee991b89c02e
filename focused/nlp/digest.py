"""What a collection is about: the entities and the statements that most of its pages share."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from focused.nlp.annotator import Annotations, Statement
from focused.nlp.entities import EntityFilter
from focused.store import Record
from focused.text import Analyzer

HEADINGS = {"person": "People", "organization": "Organisations", "location": "Places"}

_FEW_PAGES = 20  # in a larger collection, a name that one page has does not lead
_PRONOUNS = "i you he she it we they me him her us them one"


class Source(NamedTuple):
    url: str
    title: str


@dataclass
class LeadingEntity:
    text: str
    type: str
    mentions: int = 0
    pages: list[Source] = field(default_factory=list)

    @property
    def query(self) -> str:
        """The search that finds its pages."""
        return str(EntityFilter(self.type, self.text))


@dataclass
class RecurringStatement:
    subject: str
    verb: str
    object: str
    sentences: dict[Source, str] = field(default_factory=dict)
    """Each page that says it, with its sentence."""


class Digest(NamedTuple):
    pages: int
    """How many pages were read."""
    entities: dict[str, list[LeadingEntity]]
    """For each heading, such as "People", those that the most pages name."""
    statements: list[RecurringStatement]
    """Those that two or more pages make, commonest first."""


def digest_of(
    annotated: Iterable[tuple[Record, Annotations]], analyzer: Analyzer, top: int = 10
) -> Digest:
    """Return the `top` leading entities of each type, and as many recurring statements."""
    entities: dict[tuple[str, str], LeadingEntity] = {}
    statements: dict[tuple[object, ...], RecurringStatement] = {}
    pages, in_lower_case = 0, Counter[str]()
    for page, annotations in annotated:
        pages += 1
        in_lower_case.update(filter(str.islower, set(re.findall(r"\w+", page.text))))
        source = Source(page.url, page.headline or page.title or page.url)
        for each in annotations.entities:
            name, kind = each["text"], each["type"]
            entity = entities.setdefault((name, kind), LeadingEntity(name, kind))
            entity.mentions += each["count"]
            entity.pages.append(source)
        for said in filter(_names_its_parts, annotations.statements):
            parts = said["subject"], said["verb"], said["object"]
            key = tuple(tuple(analyzer.tokens(part, page.language)) for part in parts)
            statement = statements.setdefault(key, RecurringStatement(*parts))
            statement.sentences.setdefault(source, said["sentence"])
    recurring = [each for each in statements.values() if len(each.sentences) > 1]
    # A sentence that a site repeats word for word counts once, so a template does not lead.
    recurring.sort(key=lambda each: (-len({*each.sentences.values()}), -len(each.sentences)))
    # A word that more pages write in lower case is no name: "Cook", "Mango".
    names = [
        each
        for each in entities.values()
        if len(each.pages) > (pages > _FEW_PAGES)
        and (each.text.isupper() or in_lower_case[each.text.lower()] < len(each.pages))
    ]
    return Digest(pages, _leading(names, top), recurring[:top])


def _leading(entities: Iterable[LeadingEntity], top: int) -> dict[str, list[LeadingEntity]]:
    """A name goes under the type that most pages give it."""
    by_type = defaultdict(list)
    seen: Counter[str] = Counter()
    for entity in sorted(entities, key=lambda each: (-len(each.pages), -each.mentions, each.text)):
        seen[entity.text] += 1
        if seen[entity.text] == 1:
            by_type[entity.type].append(entity)
    return {heading: by_type[kind][:top] for kind, heading in HEADINGS.items() if by_type[kind]}


def _names_its_parts(statement: Statement) -> bool:
    """Whether a statement can be understood without its page, as "it eats them" cannot."""
    return {statement["subject"].lower(), statement["object"].lower()}.isdisjoint(_PRONOUNS.split())
