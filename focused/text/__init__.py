"""Text analysis: from a string to tokens, terms and their document frequencies."""

from focused.text.analyzer import Analyzer
from focused.text.frequencies import CorpusTable
from focused.text.passage import Passage

__all__ = ["Analyzer", "CorpusTable", "Passage"]
