"""A job's runs in this process, with a function in place of the servers."""

from focused.extract import read_page
from focused.extract.likeness import Content
from focused.frontier.budget import Budget, Limits
from focused.frontier.frontier import Frontier
from focused.frontier.local_queue import LocalQueue
from focused.frontier.queue import HostLimits, Throttle
from focused.frontier.scope import Scope
from focused.job.run import Run
from focused.judges.recorder import Fetched
from focused.judges.traps import Traps
from focused.judges.walls import Walls
from focused.net.urls import host_of, key_of, resolve
from focused.scorers import Topic
from focused.store import Entry, LinkKind, State
from focused.strategies import strategy_class
from focused.utils.steps import advance
from tests.support.web import Reply

TOPIC = Topic("heron")


def crawl(store, answer, seeds, strategy="bfs", max_pages=400, not_traps=None, revisit=False):
    """Run a job to its end, and return the run and the URLs that it fetched.

    `answer` maps a URL to HTML, or to a `Reply` that is a redirect or an error.
    """
    number = store.begin_run("9999" if revisit else None)
    budget = Budget(Limits(max_pages=max_pages), store.counts, counts_afresh=revisit)
    queue = LocalQueue(store, budget, lambda host: HostLimits(0), Throttle(budget, is_on=False))
    frontier = Frontier(store, queue, strategy_class(strategy)(TOPIC), Scope(), budget)
    traps = Traps(store, max_pages, not_traps)
    run = Run(store, frontier, number, Walls(not_traps), traps=traps)
    frontier.add([Entry(key_of(url), url, host_of(url), kind=LinkKind.SEED) for url in seeds])
    fetched = []
    while turn := frontier.take():
        if hold := run.refusal(turn.entry):
            run.hold(turn, hold)
            continue
        fetched.append(url := turn.entry.url)
        if not isinstance(reply := answer(url), Reply):
            _assess(run, turn, read_page(reply.encode(), url, "text/html; charset=utf-8"))
        elif location := reply.headers.get("Location"):
            run.redirect(turn, resolve(location, url))
        else:
            run.skip(turn, f"HTTP {reply.status}", retryable=reply.status == 403, was_asked=True)
    run.save(is_last=True)
    store.end_run("finished")
    return run, fetched


def exported(store):
    return {page.url: page for page in store.pages.by_ids(store.pages.exported_ids())}


def _complete(steps):
    while not (result := advance(steps)):
        pass
    return result[0]


def _assess(run, turn, document):
    scored = TOPIC.assess(document)
    fetched = Fetched(scored, Content(document), scored.index_fields)
    findings = _complete(run.assess(turn.entry, fetched))
    if findings.blocked:
        run.skip(turn, findings.blocked, retryable=True, was_asked=True)
    elif findings.is_doubted:
        turn.entry.rank = -1
        run.put_back(turn)
    else:
        new = [link for link in findings.links.values() if link.state is State.NEW]
        _complete(run.finish(turn, findings, new))
