"""Mark a job's pages and block its hosts, whether it is running or not."""

import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

from focused.errors import WrongCall
from focused.frontier.cache import EntryCache
from focused.inputs.typed_urls import typed_host
from focused.job.options import Options
from focused.judges.feedback import Feedback
from focused.net.urls import is_within, key_of
from focused.scorers import Topic
from focused.store import Change, Store, open_store
from focused.store.sources import Sources
from focused.strategies import strategy_class
from focused.verdict import MARKS, Judge


@dataclass(frozen=True)
class Steered:
    """What a call of `steer` did."""

    marks: dict[int, str]
    """The marks that were stored, by their pages' keys."""
    unknown_urls: list[str]
    """The URLs that were passed over, since they are no pages of the job."""
    blocked: dict[str, int]
    """Each host that was blocked, with the number of its pages that are stored."""
    unblocked: list[str]


def steer(
    job: str,
    marks: Mapping[str, str],
    *,
    block: Iterable[str] = (),
    unblock: Iterable[str] = (),
    optional: Iterable[str] = (),
) -> Steered:
    """Store marks and blocks, all or none. Every reader obeys them at once.

    `marks` maps URLs to `yes`, `no`, or an empty string to take a mark back. A URL that is no page
    of the job is refused, unless it is `optional`. A block holds for subdomains too.
    """
    to_block, to_unblock = ({*map(typed_host, hosts)} for hosts in (block, unblock))
    if both := to_block & to_unblock:
        raise WrongCall(f"{min(both)} is to be both blocked and unblocked")
    if wrong := {*marks.values()} - MARKS.keys():
        raise WrongCall(f"a mark is yes, no or empty, and not {min(wrong)!r}")
    with open_store(job, steer=True) as store:
        keys = store.pages.keys_at(marks) if marks else {}
        unknown = [url for url in marks if url not in keys]
        if refused := ({*unknown} - {*optional} if keys else {*unknown}):
            more = f", nor are {len(refused) - 1:,} more" if len(refused) > 1 else ""
            raise WrongCall(
                f"{min(refused)} is no page of the job {store.name}{more}; nothing was marked"
            )
        by_key = _by_key(marks, keys)
        _check_unblocking(store, to_unblock, to_block)
        blocks = dict.fromkeys(to_block, True) | dict.fromkeys(to_unblock, False)
        store.apply(
            Change(judged={key: {Judge.MARK: MARKS[by_key[key]]} for key in by_key}, blocks=blocks)
        )
        if blocks and not store.is_being_crawled():  # a crawl does this itself
            _move_links(store)
        store.database.commit()
        pages = {host: _pages_within(store, host) for host in sorted(to_block)}
    return Steered(by_key, unknown, pages, sorted(to_unblock))


def drop_seeds(job: str, urls: Collection[str]) -> None:
    """Take seeds from a stopped job. The pages that they gave stay."""
    with open_store(job, steer=True) as store:
        store.set_fact("seeds", [url for url in store.fact("seeds") or [] if url not in urls])
        Sources(store.database).drop_seeds([*map(key_of, urls)])
        store.recount_waiting()
        store.database.commit()


def queue_relevant_pages(job: str) -> None:
    """Have a stopped job's next run check its relevant pages for changes."""
    with open_store(job, steer=True) as store:
        Sources(store.database).ask_again_for_relevant()
        store.recount_waiting()
        store.database.commit()


def learn_from_marks(job: str) -> bool:
    """Re-rank a stopped job's links and revise its verdicts, which can take some seconds.

    Return False if a crawl is running, which does that itself.
    """
    with open_store(job, steer=True) as store:
        if store.is_being_crawled():
            return False
        if arguments := store.fact("arguments"):
            _learn(store, Options.of(arguments))
        store.database.commit()
    return True


def _learn(store: Store, options: Options) -> None:
    topic = Topic.restore(store.fact("topic"))
    strategy = strategy_class(options.strategy, is_stored=True)(topic)
    if learned := store.fact("strategy"):
        strategy.restore(learned)
    entries = EntryCache(store)

    def apply(change: Change) -> None:
        store.apply(change)
        entries.trim(change)

    known = dict(strategy.known_marks())
    Feedback(store, apply, entries, strategy).poll(math.inf)
    if strategy.known_marks() != known:
        store.set_fact("strategy", strategy.snapshot())


def _move_links(store: Store) -> None:
    """Put off the links of blocked hosts, and let those of unblocked ones wait again."""
    store.blocked = set(store.verdicts.rules().blocked)
    store.apply(Change(reopened=store.links.unblocked_keys(store.blocked)))
    store.recount_waiting()


def _by_key(marks: Mapping[str, str], keys: Mapping[str, int]) -> dict[int, str]:
    urls: dict[int, str] = {}
    for url, key in keys.items():
        if marks[other := urls.setdefault(key, url)] != marks[url]:
            raise WrongCall(f"{other} and {url} are one page, but have different marks")
    return {key: marks[url] for key, url in urls.items()}


def _check_unblocking(store: Store, hosts: set[str], to_block: set[str]) -> None:
    blocked = set(store.verdicts.rules().blocked)
    for host in sorted(hosts):
        if wider := [each for each in (blocked | to_block) - hosts if is_within(host, {each})]:
            raise WrongCall(f"{host} is blocked as a part of {wider[0]}; unblock that")
        if host not in blocked:
            known = ", ".join(sorted(blocked)) or "none"
            raise WrongCall(f"{host} is not blocked; the blocked hosts are: {known}")


def _pages_within(store: Store, blocked: str) -> int:
    return sum(pages for host, pages, *_ in store.hosts() if is_within(host, {blocked}))
