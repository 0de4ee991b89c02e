import pytest

from focused.errors import WrongCall
from focused.scorers import Topic
from focused.strategies import STRATEGIES, Strategy, strategy_class
from tests.strategies.webs import entry, order, page, take, walk


def graph(**edges):
    return {
        f"/{name}".replace("/home", "/"): page("", *((f"/{to}", "more") for to in targets))
        for name, targets in edges.items()
    }


TREE = graph(home="ab", a="cd", b="e", c="f")


@pytest.mark.parametrize(("name", "expected"), [("bfs", "abcdef"), ("dfs", "acfdbe")])
def test_blind_orders(name, expected):
    assert order(strategy_class(name), TREE) == ["/", *(f"/{each}" for each in expected)]


def test_best_first_gives_a_link_its_best_parents_score():
    web = {
        "/": page("", ("/half", ""), ("/whole", "")),
        "/half": page("heron", ("/x", ""), ("/y", "")),
        "/x": page("heron nest", ("/y", ""), ("/z", "")),
    }
    walked = walk(strategy_class("best-first")(Topic("heron nest")), web)
    take(walked, 2)
    assert entry(walked, "/y").priority == 500
    take(walked, 1)
    assert [entry(walked, url).priority for url in ("/y", "/z", "/whole")] == [999, 999, 0]


def test_indegree_counts_the_fetched_pages_that_link_to_a_page():
    walked = walk(strategy_class("indegree")(Topic("x")), graph(home="abcd", a="cde", c="de"))
    assert take(walked, 3) == ["/", "/a", "/c"]
    assert [entry(walked, url).priority for url in ("/b", "/d", "/e")] == [1, 3, 2]
    assert take(walked) == ["/d", "/e", "/b"]


def test_pagerank_shares_cash_as_opic_does():
    # By hand: home gives a, b and c 1/3 each; a gives c and d 1/6 each; c, with 1/2, then gives
    # 1/6 each to a (where it rests), d and e.
    walked = walk(strategy_class("pagerank")(Topic("x")), graph(home="abc", a="cd", c="ade"))
    assert take(walked, 3) == ["/", "/a", "/c"]
    cash = [entry(walked, url).evidence[1] for url in ("/b", "/c", "/d", "/e")]
    assert cash == pytest.approx([1 / 3, 0, 1 / 3, 1 / 6])
    assert take(walked) == ["/b", "/d", "/e"]


def test_sharks_inheritance_halves_with_each_off_topic_page():
    web = graph(a="b", b="c") | {"/": page("heron", ("/a", "more"))}
    walked = walk(strategy_class("shark")(Topic("heron")), web)
    take(walked, 3)
    assert [entry(walked, url).priority for url in ("/a", "/b", "/c")] == [300, 150, 75]


@pytest.mark.parametrize("name", STRATEGIES)
@pytest.mark.parametrize("earlier", STRATEGIES)
def test_a_job_may_change_its_strategy(name, earlier):
    topic = Topic("heron")
    walked = walk(strategy_class(earlier)(topic), graph(home="abc", a="bcd", b="cde", c="abde"))
    fetched = take(walked, 2)
    snapshot, walked.strategy = walked.strategy.snapshot(), strategy_class(name)(topic)
    walked.strategy.restore(snapshot)
    assert sorted(fetched + take(walked)) == ["/", "/a", "/b", "/c", "/d", "/e"]


class Mine(Strategy):
    pass


def test_a_class_is_found_by_its_import_path():
    assert strategy_class(f"{__name__}.Mine") is Mine


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("lerned", "did you mean 'learned'"),
        ("", "unknown strategy"),
        ("..up", "unknown strategy"),
        ("no_such_module.Mine", "No module named"),
        (f"{__name__}.Yours", "has no 'Yours'"),
        ("pathlib.Path", "not a subclass"),
    ],
)
def test_a_wrong_name_is_a_wrong_call(name, message):
    with pytest.raises(WrongCall, match=message):
        strategy_class(name)
