import msgpack
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.harvest.walk import Walk
from focused.extract import Document, Link
from focused.scorers import ScoredPage, Topic
from focused.strategies import rankmass
from focused.strategies.rankmass import DAMPING, RankMass

TOPIC = Topic("heron")
graphs = st.integers(2, 12).flatmap(
    lambda size: st.lists(st.sets(st.integers(0, size - 1)), min_size=size, max_size=size)
)


def walk(graph, seeds):
    def fetch(url):
        links = [Link(f"http://a.test/{target}") for target in sorted(graph[number_of(url)])]
        return ScoredPage(Document(url, links=links))

    return Walk(RankMass(TOPIC), fetch, [f"http://a.test/{seed}" for seed in range(seeds)])


def number_of(url):
    return int(url.rpartition("/")[2])


def exact_pagerank(graph, seeds):
    trust = (np.arange(len(graph)) < seeds) / seeds
    moves = np.zeros((len(graph), len(graph)))
    for source, targets in enumerate(graph):
        others = list(targets - {source})
        moves[others, source] = 1 / max(len(others), 1)
        moves[:, source] += trust * (not others)
    return np.linalg.solve(np.eye(len(graph)) - DAMPING * moves, (1 - DAMPING) * trust)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(graphs, st.integers(1, 2), st.sampled_from([5, rankmass.MAX_EDGES]), st.integers(0, 6))
def test_the_bound_never_exceeds_the_exact_share(graph, seeds, max_edges, killed_at):
    exact, walked, share = exact_pagerank(graph, seeds), walk(graph, seeds), 0
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(rankmass, "MAX_EDGES", max_edges)
        for count, page in enumerate(walked, 1):
            share += exact[number_of(page.document.url)]
            assert 0 <= walked.strategy.covered_share(seeds) <= share + 1e-9
            if count == killed_at:
                walked.strategy = RankMass(TOPIC)


def test_the_heaviest_page_goes_first_and_a_whole_site_is_all_but_covered():
    graph = [{1, 2}, {3, 4, 5, 6}, {0, 6}, {0}, {0}, {0}, {0}]
    walked = walk(graph, 1)
    assert [number_of(page.document.url) for page in walked] == [0, 1, 2, 6, 3, 4, 5]
    assert walked.strategy.covered_share(1) > 0.9


def test_a_resumed_crawl_has_the_same_bound():
    graph = [{(3 * n + 1) % 20, (n * n + 2) % 20, n // 2} for n in range(20)]
    straight, stopped = walk(graph, 1), walk(graph, 1)
    for expected, page in zip(straight, stopped, strict=True):
        assert page.document.url == expected.document.url
        snapshot = msgpack.unpackb(msgpack.packb(stopped.strategy.snapshot()))
        stopped.strategy = RankMass(TOPIC)
        stopped.strategy.restore(snapshot)
        assert stopped.strategy.covered_share(1) == pytest.approx(
            straight.strategy.covered_share(1), rel=1e-4
        )
