"""What each kind of signal is worth: the harvest of the replay with that kind switched off."""

from collections.abc import Callable, Collection, Iterator, Sequence
from statistics import mean

from benchmarks.harvest.replay import replay
from benchmarks.testweb import MODES, Task
from focused.scorers import Topic
from focused.strategies.learned import Learned
from focused.strategies.template import Templates
from focused.strategies.weights import Weights, shipped_weights

KINDS = {
    "nothing": "",
    "the topic's words in anchor and URL": "anchor_clauses anchor_fit anchor_key_word",
    "learned words in anchor and URL": "anchor_promise worst_word word_record regression",
    "words that name an overview page": "hub_words",
    "nearby text and heading": "heading_clauses nearby_fit nearby_promise",
    "the parents' relevance": "best_parent parent_anchor endorsement poor_parents",
    "the link's neighbours": "list_record page_record page_fit page_promise",
    "the link's place in the site": "prominence parents in_menu list_size anchor_rarity",
    "learned words, in a page's relevance": "promise",
    "the graph, in a page's relevance": "links_to same_links anchors",
}


class _NoTemplates(Templates):
    def learn(self, host: str, text: str) -> set[str]:
        return set()


def ablation(suites: Sequence[Sequence[Task]]) -> Iterator[tuple[str, list[float]]]:
    """Yield what was left out, with the mean harvest on each suite in each mode."""
    makers = {kind: _without(signals.split()) for kind, signals in KINDS.items()}
    for kind, make in (makers | {"template blocks": _without_templates}).items():
        columns = ((tasks, mode) for tasks in suites for mode in MODES)
        yield kind, [mean(replay(t, mode, make).harvest for t in tasks) for tasks, mode in columns]


def _without(signals: Collection[str]) -> Callable[[Topic], Learned]:
    def make(topic: Topic) -> Learned:
        strategy = Learned(topic)
        strategy.weights = Weights(
            (model, {name: weight for name, weight in weights.items() if name not in signals})
            for model, weights in shipped_weights().items()
        )
        return strategy

    return make


def _without_templates(topic: Topic) -> Learned:
    strategy = Learned(topic)
    strategy.templates = _NoTemplates()
    return strategy
