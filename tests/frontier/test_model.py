"""The frontier against a model that is too simple to be wrong: a list, searched whole."""

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from focused.extract import Document, Link
from focused.extract.likeness import Content
from focused.frontier.budget import Budget, Limits
from focused.frontier.frontier import Frontier
from focused.frontier.local_queue import LocalQueue
from focused.frontier.queue import HostLimits, Throttle
from focused.frontier.scope import Scope
from focused.job.run import Run
from focused.judges.recorder import Fetched
from focused.net.urls import host_of, key_of
from focused.scorers import Topic
from focused.store import Entry, State, Turn, open_store
from focused.strategies import Strategy
from focused.utils.steps import advance

MAX_PAGES = 12
TOPIC = Topic("heron")
urls = st.builds("http://{}/{}".format, st.sampled_from("abc"), st.sampled_from("stuvwxyz"))


class ByAnchor(Strategy):
    def priority(self, page, link):
        return int(link.anchor)


class FrontierAndModel(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.store = open_store(None, write=True)
        self.priorities = {}  # in the order in which the URLs became known
        self.waiting, self.pages = set(), 0
        self.restart()

    def teardown(self):
        self.store.database.close()

    @rule()
    def restart(self):
        """As after a kill: what was in flight waits again."""
        self.waiting |= {entry.url for entry in getattr(self, "taken", [])}
        self.taken = []
        run = self.store.begin_run()
        budget = Budget(Limits(max_pages=MAX_PAGES), self.store.counts, counts_afresh=False)
        throttle = Throttle(budget, is_on=False)
        queue = LocalQueue(self.store, budget, lambda host: HostLimits(delay=0), throttle)
        self.frontier = Frontier(self.store, queue, ByAnchor(TOPIC), Scope(), budget)
        self.run = Run(self.store, self.frontier, run)

    @rule(url=urls)
    def add(self, url):
        self.frontier.add([Entry(key_of(url), url, host_of(url), depth=1)])
        self.note(url, 0)

    @rule()
    def take(self):
        busy = {entry.host for entry in self.taken}
        ready = [url for url in self.priorities if url in self.waiting and host_of(url) not in busy]
        has_budget = self.pages + len(self.taken) < MAX_PAGES
        expected = max(ready, key=self.priorities.get) if ready and has_budget else None
        turn = self.frontier.take()
        entry = turn and turn.entry
        assert (entry and entry.url) == expected
        if entry:
            self.waiting.remove(entry.url)
            self.taken.append(entry)

    @precondition(lambda self: self.taken)
    @rule(links=st.dictionaries(urls, st.integers(0, 5), max_size=6), which=st.integers())
    def finish(self, links, which):
        entry = self.taken.pop(which % len(self.taken))
        found = [Link(url, str(priority)) for url, priority in links.items()]
        document = Document(entry.url, links=found)
        fetched = Fetched(TOPIC.assess(document), Content(document), ("", "", ""))
        [findings] = advance(self.run.assess(entry, fetched))
        new = [link for link in findings.links.values() if link.state is State.NEW]
        assert advance(self.run.finish(Turn(entry, entry.host), findings, new))
        self.pages += 1
        for url, priority in links.items():
            self.note(url, priority)

    @precondition(lambda self: self.taken)
    @rule(is_retried=st.booleans())
    def fail(self, is_retried):
        entry = self.taken.pop()
        if is_retried:
            self.run.put_back(Turn(entry, entry.host))
            self.waiting.add(entry.url)
        else:
            self.run.skip(Turn(entry, entry.host), "HTTP 404", retryable=False, was_asked=True)

    @invariant()
    def counts_agree(self):
        counts = self.store.read_counts()
        assert counts["pages"] == self.pages
        assert counts["waiting"] == len(self.waiting) + len(self.taken)

    def note(self, url, priority):
        if url not in self.priorities:
            self.waiting.add(url)
        if url in self.waiting:
            self.priorities[url] = max(priority, self.priorities.get(url, 0))


TestFrontier = FrontierAndModel.TestCase
TestFrontier.settings = settings(
    settings.get_profile("seeded"), max_examples=60, stateful_step_count=60
)
