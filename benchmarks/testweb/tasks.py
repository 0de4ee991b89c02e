"""A task is a topic on a site: where a crawl starts, what it is told, and which pages count."""

import random
import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from benchmarks.testweb.sites import CACHE, Site, open_site

SUITES = ("testweb", "tuning", "held-out")
MODES = ("query", "examples")

_MAX_BUDGET = 300
_EXAMPLES = 5
_HREF = re.compile(r"""\shref=(["']).*?\1""")


@dataclass(frozen=True)
class Task:
    name: str
    site: Site
    seed: str
    query: str
    on_topic: frozenset[str]

    @property
    def budget(self) -> int:
        """At most as many fetches as there are pages to find, so that 1 is all but possible."""
        return min(len(self.on_topic), _MAX_BUDGET)

    def topic_arguments(self, mode: str, folder: Path) -> dict[str, str]:
        """Return the crawl's arguments that state the topic. Examples are saved in `folder`."""
        if mode == "query":
            return {"query": self.query}
        drawn = random.Random(self.name).sample(sorted(self.on_topic - {self.seed}), _EXAMPLES)
        for number, path in enumerate(drawn):
            # Without their links' targets, so that examples tell what to find but not where.
            page = _HREF.sub("", self.site.file(path).read_text("utf-8"))
            (folder / f"example{number}.html").write_text(page, "utf-8")
        return {"examples": str(folder)}

    def harvest(self, fetched: Sequence[str]) -> float:
        """Return the share of the budget that went to distinct on-topic pages."""
        return len(self.on_topic.intersection(fetched[: self.budget])) / self.budget


@cache
def load_site(name: str, suite: str = "testweb") -> Site:
    specs = _read_suite(suite)["sites"]
    if name not in specs:
        raise SystemExit(f"{suite} has no site {name!r}; choose from {', '.join(specs)}")
    is_main_site = specs[name] == _read_suite("testweb")["sites"].get(name)
    return open_site(CACHE / (name if is_main_site else f"{suite}-{name}"), specs[name])


def load_tasks(suite: str = "testweb", only: str = "") -> list[Task]:
    """Return the suite's tasks whose names match a regular expression."""
    reachable = cache(Site.reachable_from)
    tasks = []
    for name, spec in _read_suite(suite)["tasks"].items():
        if re.search(only, name):
            site, seed = load_site(name.partition("-")[0], suite), spec.get("seed", "/")
            on_topic = site.labelled(spec["label"]) & reachable(site, seed)
            tasks.append(Task(name, site, seed, spec["query"], frozenset(on_topic)))
    return tasks


def _read_suite(suite: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(f"{suite}.toml").read_text("utf-8"))
