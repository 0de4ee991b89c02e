"""Strategies say which link to fetch next."""

from importlib import import_module

from focused.errors import WrongCall, did_you_mean
from focused.strategies.base import TOP_PRIORITY, Entries, Strategy, Visit

__all__ = ["STRATEGIES", "TOP_PRIORITY", "Entries", "Strategy", "Visit", "strategy_class"]

STRATEGIES = {
    "learned": "focused.strategies.learned.Learned",
    "shark": "focused.strategies.shark.Shark",
    "best-first": "focused.strategies.simple.BestFirst",
    "bfs": "focused.strategies.simple.BreadthFirst",
    "dfs": "focused.strategies.simple.DepthFirst",
    "indegree": "focused.strategies.popularity.Indegree",
    "pagerank": "focused.strategies.popularity.PageRank",
}


def strategy_class(name: str) -> type[Strategy]:
    """Return the strategy with this built-in name or import path."""
    module, _, attribute = STRATEGIES.get(name, name).replace(":", ".").rpartition(".")
    if not module or module.startswith("."):
        raise WrongCall(f"unknown strategy {name!r}; {did_you_mean(name, STRATEGIES)}")
    try:
        found = getattr(import_module(module), attribute)
    except (ImportError, AttributeError, SyntaxError) as error:
        raise WrongCall(f"cannot load strategy {name!r}: {error}") from error
    if not (isinstance(found, type) and issubclass(found, Strategy)):
        raise WrongCall(f"strategy {name!r} is not a subclass of focused.strategies.Strategy")
    return found
