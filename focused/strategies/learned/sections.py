"""Finds *sections*: a site's own listings for the topic, such as a category that names it."""

import numpy as np

from focused.strategies.learned.memory import Memory
from focused.strategies.table import Flags, Floats, Groups

_MENU_WORDS = 2
# Cosines differ in scale from one model to the next, so a section must stand out among its kind.
# Nor is a neighbouring subject enough, such as parenting for fostering.
_DEVIATIONS, _SHARE_OF_BEST = 2.5, 0.7
MOST_SCORE, _NEARLY = 1.5, 0.7
_SIGHTINGS_OF_AN_ITEM = 3


def section_scores(memory: Memory) -> tuple[Floats, float]:
    """Return how well each link names the topic, and the `meaning` that scores 1.

    A section scores above 1. A link that is no category, tag or menu item scores 0.
    """
    links = memory.links
    is_menu_item = (links.menu_sightings > 0) & (links.anchor_words <= _MENU_WORDS)
    is_heading = (links.is_category | links.is_tag | is_menu_item) & ~links.is_cited
    meanings = np.append(links.meaning[is_heading], 0)
    outstanding = meanings.mean() + _DEVIATIONS * (meanings.std() + 0.02)
    bar = max(outstanding, _SHARE_OF_BEST * meanings.max())
    return is_heading * (links.meaning / bar).clip(0, MOST_SCORE), bar


def may_be_item(memory: Memory) -> Flags:
    """Return whether each link could be a post in a listing, and not a part of its frame."""
    links = memory.links
    is_frame = links.is_tag | links.is_date | links.is_category | (links.menu_sightings > 0)
    return ~is_frame & (links.sightings <= _SIGHTINGS_OF_AN_ITEM)


def in_section(memory: Memory, first: int) -> Floats:
    """Return, from 0 to 1, how surely its site files each page from `first` on in a section."""
    pages, edges, (scores, _) = memory.pages, memory.edges, section_scores(memory)
    listed = np.flatnonzero(pages.is_listing[edges.page] & edges.in_content)
    by_link = Groups(edges.link[listed], len(scores))
    listing = by_link.max(scores[pages.link[edges.page[listed]]]) * may_be_item(memory)
    tags = np.flatnonzero(edges.is_own_tag)
    tagged = Groups(edges.page[tags], len(pages)).max(scores[edges.link[tags]])
    best = np.maximum(listing[pages.link[first:]], tagged[first:] * ~pages.is_listing[first:])
    return np.interp(best, (_NEARLY, 1), (0, 1))
