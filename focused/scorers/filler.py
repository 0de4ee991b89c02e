"""The words of a query that ask for a topic without being part of it."""

import re
from collections.abc import Sequence

from focused.scorers.parser import Item

# These count as filler only in an opening that ends in a connector, so that "information on
# herons" loses two words and "information retrieval" none.
_REQUEST_WORDS = """
    anything article articles collect content crawl details documents everything facts fetch find
    get give info information know learn like look looking material need page pages please read
    related relating resources search searching show site sites something stuff tell things want
    web webpages websites alles artikel informationen infos seiten informations tout artículos
    información páginas todo articoli informazioni pagine tutto informações tudo informatie
"""
_CONNECTORS = "about concerning regarding on über zu zum zur sur sobre su sui sul sulla over"
_TWO_WORD_CONNECTORS = ("related to", "relating to", "looking for", "search for", "searching for")

# Japanese writes no spaces, but a particle between two nouns shows where they end.
_NOUN = "[\u30a1-\u30ff\u3400-\u9fffA-Za-z0-9]"
_PARTICLE = re.compile(
    f"(?<={_NOUN})((?:について|に関する)の?(?:情報|ページ|記事)?|[のとやをにはがで](?={_NOUN}))"
)


def opening_length(words: Sequence[str], stop_words: frozenset[str]) -> int:
    """Return how many of the first words only lead up to the topic: "everything about"."""
    fillers = stop_words.union(_REQUEST_WORDS.split(), _CONNECTORS.split())
    lowered = [word.casefold() for word in words]
    length = 0
    for place, word in enumerate(lowered):
        if word not in fillers:
            break
        pair = " ".join(lowered[max(place - 1, 0) : place + 1])
        if word in _CONNECTORS.split() or pair in _TWO_WORD_CONNECTORS:
            length = place + 1
    return length


def split_at_particles(item: Item) -> tuple[list[Item], list[str]]:
    """Return the words of a Japanese expression, and the particles between them."""
    pieces = [item.text] if item.quoted else _PARTICLE.split(item.text)
    return [item._replace(text=word) for word in pieces[::2] if word], pieces[1::2]
