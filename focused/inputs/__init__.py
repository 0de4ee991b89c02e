"""The user's arguments and files, as people type and save them."""

from focused.inputs.corpora import load_corpus
from focused.inputs.documents import read_documents
from focused.inputs.files import read_text
from focused.inputs.list_files import read_seeds, read_synonyms
from focused.inputs.lists import split_list, split_sources
from focused.inputs.topic_arguments import build_analyzer, build_topic, check_topic

__all__ = [
    "build_analyzer",
    "build_topic",
    "check_topic",
    "load_corpus",
    "read_documents",
    "read_seeds",
    "read_synonyms",
    "read_text",
    "split_list",
    "split_sources",
]
