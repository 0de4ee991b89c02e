"""A job: the store, with the arguments and the topic that it remembers."""

import time
from collections.abc import Iterable, Mapping

from focused.errors import WrongCall
from focused.extract import Document
from focused.frontier.budget import Budget, Limits
from focused.frontier.frontier import Frontier
from focused.frontier.local_queue import LocalQueue
from focused.frontier.queue import HostLimitsOf, Queue, Throttle
from focused.frontier.scope import Scope
from focused.inputs import build_topic, check_topic, read_seeds, split_sources
from focused.inputs.topic_arguments import TOPIC_ARGUMENTS
from focused.job.options import Options
from focused.net.urls import host_of, is_within
from focused.scorers import Topic
from focused.store import LEASE_SECONDS, open_store
from focused.store.record import timestamp
from focused.strategies import strategy_class


class Job:
    """Building one checks the call and fetches nothing. `start` then makes it ready to crawl."""

    topic: Topic
    scope: Scope
    frontier: Frontier
    run_number: int

    def __init__(
        self, given: Mapping[str, str], location: str | None, lease: float = LEASE_SECONDS
    ) -> None:
        Options.of(given)  # a wrong call should leave no folder behind
        only_joins = not {"query", "examples"} & {*given}
        self.store = open_store(location, write=True, must_exist=only_joins, lease=lease)
        try:
            self._read_call(given)
        except BaseException:
            self.store.database.close()
            raise

    def _read_call(self, given: Mapping[str, str]) -> None:
        remembered: dict[str, str] = self.store.fact("arguments") or {}
        self._remembered = remembered
        self.is_resumed = bool(remembered)
        self.arguments = {**remembered, **given}
        self.options = Options.of(self.arguments)
        self._strategy_class = strategy_class(self.options.strategy)
        if self.is_resumed:
            self.topic = Topic.restore(self.store.fact("topic"))
            self._check_same_topic(given, remembered)
        else:
            check_topic(self.arguments)

        self.seeds: list[str] = self.store.fact("seeds") or []
        self.named_urls: list[str] = self.store.fact("named_urls") or []
        """The seeds and examples that the user gave, as opposed to those that a search found."""
        self.example_urls = [] if self.is_resumed else example_urls(self.arguments)
        seeds = self._read_seeds(given.get("seeds", ""), remembered.get("seeds"))
        if not seeds and not self.is_resumed:
            seeds = split_sources(self.arguments.get("examples", ""))[1]
        self.seeds = _unique(self.seeds, seeds)
        self.named_urls = _unique(self.named_urls, seeds, self.example_urls)
        self._named_hosts = {host_of(url) for url in self.named_urls}

    def _read_seeds(self, given: str, remembered: str | None) -> list[str]:
        try:
            return read_seeds(given) if given.strip() else []
        except WrongCall:
            if given != remembered:
                raise
            return []  # the job has these seeds already, so their file may go

    def _check_same_topic(self, given: Mapping[str, str], remembered: Mapping[str, str]) -> None:
        stated = [name for name in TOPIC_ARGUMENTS if name in given]
        differing = [name for name in stated if given[name] != remembered.get(name)]
        if not differing and not {"examples", "counter_examples", "synonyms", "corpus"} & {*stated}:
            return
        examples = {page.url: page for page in (*self.topic.examples, *self.topic.counter_examples)}
        try:
            is_same = (
                build_topic(self.arguments, examples).fingerprint() == self.topic.fingerprint()
            )
        except WrongCall:
            is_same = not differing  # the job has its own copy of the files
        if not is_same or not {*example_urls(self.arguments)} <= {*example_urls(remembered)}:
            was = [f"{name}={remembered[name]!r}" for name in TOPIC_ARGUMENTS if name in remembered]
            cause = f"{differing[0]} differs" if differing else "the topic's files have changed"
            raise WrongCall(
                f"the job {self.store.name} has another topic ({', '.join(was)}) and {cause}; "
                "leave the topic out to resume it, or start a new job"
            )

    def names_host(self, host: str) -> bool:
        """Whether the user named this host, in seeds, examples or allowed_domains."""
        return host in self._named_hosts or is_within(host, self.options.domains)

    def read_topic(self, fetched_examples: Mapping[str, Document]) -> None:
        if not self.is_resumed:
            self.topic = build_topic(self.arguments, fetched_examples)

    def set_scope(self, max_url_length: int) -> None:
        options, domains = self.options, self.options.domains
        if options.keeps_to_seeds:
            domains |= {host_of(seed) for seed in self.seeds}
        self.scope = Scope(domains, options.include, options.exclude, max_url_length)

    def start(self, limits_of: HostLimitsOf) -> None:
        """Note the call in the store, and open the frontier."""
        store, revisit = self.store, self.options.revisit
        strategy = self._strategy_class(self.topic)
        self._note_call()
        self.run_number = store.begin_run(
            None if revisit is None else timestamp(time.time() - revisit)
        )
        store.database.commit()

        budget = Budget(self.options.limits, store.counts, counts_afresh=revisit is not None)
        queue = self._queue(budget, limits_of, Throttle(budget, is_on=strategy.gives_chances))
        self.frontier = Frontier(store, queue, strategy, self.scope, budget, self.run_number)

    def _note_call(self) -> None:
        facts: dict[str, object] = {} if self.is_resumed else {"topic": self.topic.snapshot()}
        # A revisit is something that one run does, not a trait of the job.
        arguments = {name: value for name, value in self.arguments.items() if name != "revisit"}
        # A worker that only joins must not undo what another one has asked for meanwhile.
        if arguments != self._remembered:
            facts["arguments"] = arguments
        for name, urls in (("seeds", self.seeds), ("named_urls", self.named_urls)):
            facts[name] = _unique(self.store.fact(name) or [], urls)
        self.store.set_facts(facts)

    def _queue(self, budget: Budget, limits_of: HostLimitsOf, throttle: Throttle) -> Queue:
        if not self.store.is_shared:
            return LocalQueue(self.store, budget, limits_of, throttle)
        # These need psycopg, which is an extra.
        from focused.frontier.shared_queue import SharedQueue
        from focused.store.postgres.shared_store import SharedStore

        assert isinstance(self.store, SharedStore)
        return SharedQueue(self.store, budget, limits_of, throttle, self._stored_limits)

    def _stored_limits(self) -> Limits:
        return Options.of(self.store.fact("arguments")).limits


def example_urls(arguments: Mapping[str, str]) -> list[str]:
    """Return the examples and counter-examples that must be fetched."""
    lists = (arguments.get(name, "") for name in ("examples", "counter_examples"))
    return _unique(*(split_sources(each)[1] for each in lists if each.strip()))


def _unique(*lists: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(item for each in lists for item in each))
