"""Named entities and statements, which spaCy finds in a job's pages after the crawl."""

from focused.nlp.annotator import DEFAULT_MODEL, Annotations, Annotator
from focused.nlp.digest import Digest, digest_of
from focused.nlp.entities import EntityFilter, split_entity_filters

__all__ = [
    "DEFAULT_MODEL",
    "Annotations",
    "Annotator",
    "Digest",
    "EntityFilter",
    "digest_of",
    "split_entity_filters",
]
