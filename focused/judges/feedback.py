"""Take up marks, blocks and a reader's judgments: re-rank what waits, and judge pages again."""

import time
from collections.abc import Callable, Iterable

from focused.frontier.cache import EntryCache
from focused.judges.relevance import by_model
from focused.net.urls import hash_of, is_within
from focused.store import Change, State, Store
from focused.strategies import Strategy
from focused.verdict import MARK_OF, MARKS, UNDECIDED, Judge

MOST_REJUDGED = 5000
"""New marks revise the verdicts on this many pages at most, the most doubtful first."""

_NOTABLE_CONFIDENCE = 0.01
_CHANGES_AT_ONCE = 500


class Feedback:
    """The marks and blocks themselves hold as soon as they are stored. This learns from them."""

    def __init__(
        self,
        store: Store,
        apply: Callable[[Change], object],
        entries: EntryCache,
        strategy: Strategy,
    ) -> None:
        self._store, self._apply, self._entries = store, apply, entries
        self._strategy = strategy
        self._marks = store.verdicts.marks(of_present_topic=True)
        self._taught = {key: MARK_OF[passes] for key, passes in strategy.known_marks().items()}
        """The marks that the strategy has been given."""
        self._unjudged: list[int] | None = None
        self._question = store.verdicts.rules().question
        # What the strategy has stored may lack the last readings of an earlier run.
        self._followed_to = max(store.changes.end() - _CHANGES_AT_ONCE, 0)

    def poll(self, seconds: float) -> bool:
        """Work on what is new for about so many seconds. Return whether all of it is done."""
        deadline = time.monotonic() + seconds
        self._store.refresh_counts()
        self._follow_blocks()
        self._follow_readings()
        if (marks := self._store.verdicts.marks(of_present_topic=True)) != self._marks:
            self._settle_again(key for key in marks if marks[key] != self._marks.get(key))
            self._marks, self._unjudged = marks, None
        for key, mark in marks.items():
            if self._taught.get(key) != mark:
                self._teach(key, mark)
                if time.monotonic() > deadline:
                    return False
        has_learned = any(marks.values()) or (marks and self._store.fact("judged_marks"))
        return not has_learned or self._rejudge(deadline)

    def _follow_blocks(self) -> None:
        store = self._store
        if (blocked := set(store.verdicts.rules().blocked)) == store.blocked:
            return
        if store.is_shared:
            self._settle_again(store.verdicts.keys_within(blocked ^ store.blocked))
        store.blocked = blocked
        change = Change()
        hosts = [host for host in store.links.waiting_hosts() if is_within(host, blocked)]
        change.pages_by_host.update(dict.fromkeys(hosts, 0))
        self._apply(change)
        self._apply(Change(reopened=store.links.unblocked_keys(blocked)))

    def _follow_readings(self) -> None:
        store = self._store
        if self._question and (changes := store.changes.after(self._followed_to, _CHANGES_AT_ONCE)):
            self._followed_to = changes[-1][0]
            self._strategy.note_readings(
                {
                    key: reading.passes
                    for key, judgments in store.verdicts.judgments(k for _, k in changes).items()
                    if (reading := judgments.get(Judge.READER, UNDECIDED)).passes is not None
                    and reading.question == self._question
                }
            )

    def _settle_again(self, keys: Iterable[int]) -> None:
        """Derive verdicts anew: a worker may have stored a page just as the user decided on it."""
        self._apply(Change(judged={key: {} for key in keys}))

    def _teach(self, key: int, mark: str) -> None:
        self._taught[key] = mark
        record, entry = self._store.pages.get(key), self._entries.get([key]).get(key)
        if record and entry:
            page = self._strategy.topic.assess(record.document())
            changed = self._strategy.mark(page, entry, MARKS[mark].passes, self._entries)
            self._apply(Change(reranked=[each for each in changed if each.state is State.WAITING]))

    def _rejudge(self, deadline: float) -> bool:
        if self._unjudged == []:
            return True
        digest = hash_of(repr(sorted(self._marks.items())))
        if self._unjudged is None:
            can_learn = type(self._strategy).reconsider is not Strategy.reconsider
            is_due = can_learn and self._store.fact("judged_marks") != digest
            keys = self._store.pages.most_doubtful_keys(MOST_REJUDGED) if is_due else []
            self._unjudged = keys[::-1]
        change = Change()
        while self._unjudged:
            self._judge(self._unjudged.pop(), change)
            if time.monotonic() > deadline:
                break
        self._apply(change)
        if not self._unjudged:
            self._store.set_fact("judged_marks", digest)
        return not self._unjudged

    def _judge(self, key: int, change: Change) -> None:
        record, entry = self._store.pages.get(key), self._entries.get([key]).get(key)
        if record is None or entry is None or record.mark:
            return
        page = self._strategy.topic.assess(record.document())
        if (confidence := self._strategy.reconsider(page, entry)) is None:
            return
        has_moved = abs(confidence - record.confidence) >= _NOTABLE_CONFIDENCE
        if has_moved or by_model(confidence).passes != by_model(record.confidence).passes:
            change.judge(key, Judge.MODEL, by_model(confidence))
