"""Shark search (Hersovici et al., 1998): a link's own words, and a fading inheritance."""

from collections.abc import Iterable

from focused.extract import Link
from focused.scorers import Topic
from focused.store.entry import Entry, State
from focused.strategies.notes import read_note, write_note
from focused.strategies.strategy import TOP_PRIORITY, Strategy, Visit
from focused.strategies.wording import Wording, words_of_url

_DECAY = 0.5
_ANCHOR, _CONTEXT, _INHERITED = 0.55, 0.15, 0.3


class Shark(Strategy):
    """Rates a link by its anchor and URL, the text near it, and the pages that led to it."""

    gives_chances = True

    def __init__(self, topic: Topic) -> None:
        super().__init__(topic)
        self._wording = Wording(topic)

    def observe(self, visit: Visit) -> Iterable[Entry]:
        # An off-topic page passes on part of what it inherited, so a hub can be crossed.
        bequest = visit.page.score or _DECAY * read_note(visit.entry, "shark")
        changed = []
        for link, entry in visit.leads:
            if not entry.is_open:
                continue
            worth = _INHERITED * bequest + self._worth_of_words(link, visit.page.language)
            priority, inherited = round(worth * TOP_PRIORITY), read_note(entry, "shark")
            is_new = entry.state is State.NEW and entry.evidence is None
            if is_new or priority > entry.priority or bequest > inherited:
                entry.priority = priority if is_new else max(priority, entry.priority)
                write_note(entry, "shark", max(bequest, inherited))
                changed.append(entry)
        return changed

    def _worth_of_words(self, link: Link, language: str) -> float:
        fit = self._wording.fit
        anchor = max(fit(link.anchor, language), fit(words_of_url(link.url), language))
        # The anchor is part of its context, so a link that fits never loses to its neighbour.
        context = max(anchor, fit(link.context, language))
        return _ANCHOR * anchor + _CONTEXT * context
