"""What a strategy is given, and what it must do."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol

from focused.extract import Link
from focused.scorers import ScoredPage, Topic
from focused.store.entry import Entry, State

TOP_PRIORITY = 999
"""The priority of a link that is sure to be on topic. Scrapy's own queues keep a file for each
priority in use, so the range is kept small."""


class Entries(Protocol):
    """A strategy's view of the frontier. One key is always answered with the same object."""

    def get(self, keys: Iterable[int]) -> dict[int, Entry]:
        """Return the entries with these keys, in any state. Unknown keys are left out."""

    def best(self, count: int) -> list[Entry]:
        """Return about the `count` waiting entries that come first."""

    def sample(self, count: int) -> list[Entry]:
        """Return up to `count` waiting entries. Repeated calls go round all of them."""


@dataclass(slots=True, eq=False)
class Visit:
    """A page that was just fetched, and where it leads."""

    page: ScoredPage
    entry: Entry
    """The page's own entry. Its evidence is stored as the strategy leaves it."""
    leads: Sequence[tuple[Link, Entry]]
    """The links that may be followed, in page order, each with its entry: new, waiting or done."""
    entries: Entries


class Strategy:
    """Says which link to fetch next. A simple strategy overrides `priority` and nothing else."""

    gives_chances: ClassVar[bool] = False
    """True if a priority is the link's chance of being on topic, as a share of `TOP_PRIORITY`."""

    def __init__(self, topic: Topic) -> None:
        self.topic = topic

    def priority(self, page: ScoredPage, link: Link) -> int:
        """Rate a link of a page. Higher goes first, and a link keeps the best that it is given."""
        raise NotImplementedError

    def prepare(self, visit: Visit) -> Iterator[None]:
        """Do slow work ahead of `observe`. At each `yield`, other pages may be observed."""
        return iter(())

    def observe(self, visit: Visit) -> Iterable[Entry]:
        """Set `priority` and `evidence` on the entries that a page says something about.

        Return the waiting entries that changed. New ones are stored whether returned or not.
        """
        changed = []
        for link, entry in visit.leads:
            if entry.is_open:
                priority = int(self.priority(visit.page, link))
                if priority > entry.priority or entry.state is State.NEW:
                    entry.priority = priority
                    changed.append(entry)
        return changed

    def confidence(self, visit: Visit) -> float | None:
        """Return the chance that the page just observed is on topic, if the strategy has one."""

    def covered_share(self, seeds: int) -> float | None:
        """Return the share of the seeds' PageRank that is surely fetched, if it keeps count."""

    def mark(
        self, page: ScoredPage, entry: Entry, is_relevant: bool | None, entries: Entries
    ) -> Iterable[Entry]:
        """Learn from a user's verdict on a stored page. None takes the verdict back.

        Return the waiting entries that changed. Giving the same mark again changes nothing.
        """
        return ()

    def known_marks(self) -> Mapping[int, bool]:
        """Return, by their pages' keys, the marks that a resumed job need not give again."""
        return {}

    def note_readings(self, passes: Mapping[int, bool]) -> None:
        """Learn, for later ratings, whether a reader has passed the pages with these keys."""

    def reconsider(self, page: ScoredPage, entry: Entry) -> float | None:
        """Return the `confidence` in a stored page by what is known now. This learns nothing."""

    def learned_words(self) -> list[tuple[str, float]]:
        """Return the words found to promise good pages, best first, with their weights."""
        return []

    def snapshot(self) -> Any:
        """Return what was learned, in the types that `Entry.evidence` may hold."""

    def restore(self, snapshot: Any) -> None:
        """Take up what an earlier run of the job learned."""
