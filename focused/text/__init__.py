"""Text analysis: from a string to tokens, terms and their document frequencies."""

from focused.text.analyzer import Analyzer
from focused.text.passage import Passage
from focused.text.table import CorpusTable

__all__ = ["Analyzer", "CorpusTable", "Passage"]
