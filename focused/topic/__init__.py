"""The topic as data: what the user stated, and the words and vectors that follow from it."""

from focused.topic.profile import TopicProfile
from focused.topic.query import Pattern, Query
from focused.topic.scored_page import ScoredPage, analyse, as_written, count_corpus
from focused.topic.sentences import Description

__all__ = [
    "Description",
    "Pattern",
    "Query",
    "ScoredPage",
    "TopicProfile",
    "analyse",
    "as_written",
    "count_corpus",
]
