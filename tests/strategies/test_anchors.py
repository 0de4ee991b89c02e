"""What any strategy that reads a link's words must get right."""

import pytest

from focused.strategies import strategy_class
from tests.strategies.webs import order, page


@pytest.fixture(params=["shark", "learned"])
def kind(request):
    return strategy_class(request.param)


def dull(count):
    return [(f"/t{number}", "tax") for number in range(count)]


@pytest.mark.parametrize("query", ["heron", "heron (wetland marsh) breeding"])
@pytest.mark.parametrize("text", ["", "The heron is breeding in the marsh."])
def test_the_one_good_link_among_many_is_next(kind, query, text):
    web = {"/": page(text, *dull(40), ("/h", "heron nests"))}
    assert order(kind, web, query, 2) == ["/", "/h"]


@pytest.mark.parametrize("query", ["heron", "heron (wetland marsh) breeding"])
@pytest.mark.parametrize("others", [0, 200])
def test_a_good_link_that_is_found_later_overtakes(kind, query, others):
    more = [(f"/m{number}", "payroll") for number in range(others)]
    web = {"/": page("", *dull(30)), "/t0": page("", *more, ("/g", "heron guide"))}
    assert order(kind, web, query, 3) == ["/", "/t0", "/g"]


def test_a_better_anchor_moves_a_waiting_link_up(kind):
    web = {"/": page("", *dull(20), ("/p", "more"))}
    web |= {url: page("", ("/p", "heron nesting")) for url, _ in dull(20)}
    fetched = order(kind, web)
    assert fetched.index("/p") <= 2
    assert fetched.count("/p") == 1


def test_words_of_a_url_match_as_whole_words(kind):
    web = {"/": page("", ("/cart", "go"), ("/dart", "go"), ("/art", "go"))}
    assert order(kind, web, "art")[:2] == ["/", "/art"]


def test_a_word_that_is_written_in_two_halves_matches(kind):
    web = {"/": page("", ("/a", "system files"), ("/b", "file systems"))}
    assert order(kind, web, "filesystem") == ["/", "/b", "/a"]


@pytest.mark.parametrize(
    "markup", ["<p>The heron's year: {}</p>", "<dl><dt>{}</dt><dd>The heron's year</dd></dl>"]
)
def test_text_beside_a_link_counts(kind, markup):
    blocks = markup.replace("heron", "clerk").format("<a href=/x>read</a>")
    blocks += markup.format("<a href=/y>read</a>")
    assert order(kind, {"/": f"<body>{blocks}</body>"}) == ["/", "/y", "/x"]


def test_a_page_without_topic_words_is_passed_through(kind):
    web = {"/": page("", ("/hub", "more")), "/hub": page("", ("/h", "more")), "/h": page("heron")}
    assert order(kind, web) == ["/", "/hub", "/h"]
