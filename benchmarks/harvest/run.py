"""What one crawl of one task brought in."""

from collections.abc import Sequence
from dataclasses import dataclass

from benchmarks.testweb import Task


@dataclass(frozen=True)
class Run:
    task: Task
    fetched: list[str]
    """The URLs that were asked for, in order."""
    relevant: set[str]
    """Those of them that the crawler found relevant."""

    @property
    def harvest(self) -> float:
        return self.task.harvest(self.fetched)

    def found_within(self, share: float) -> float:
        """Return the harvest that had been made when this share of the budget was spent."""
        return self.task.harvest(self.fetched[: round(share * self.task.budget)])


def precision_and_recall(runs: Sequence[Run]) -> tuple[float, float]:
    """Compare `relevant` with the labels, over all fetched pages of all runs."""
    right = sum(len(run.relevant & run.task.on_topic) for run in runs)
    claimed = sum(len(run.relevant) for run in runs)
    on_topic = sum(len(run.task.on_topic.intersection(run.fetched)) for run in runs)
    return right / max(claimed, 1), right / max(on_topic, 1)
