import json
import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from focused.commands import search as search_command
from focused.results.hits import parts_of, search
from focused.store import Change, Record, open_store
from focused.store.index import Match
from tests.results.conftest import name_of


def found(job, text, **options):
    return [name_of(hit.page.url) for hit in search(job, job.read_query(text), 10, **options)]


def test_a_title_outranks_a_heading_and_a_heading_the_text(job):
    assert found(job, "heron nest") == ["title", "heading", "body"]


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ("HERONS nests -snake", {"title", "heading"}),
        ("(snake crane)", {"body", "changed"}),
        ("snake OR crane", {"body", "changed"}),
        ("snake AND crane", set()),
        ('"to be or not to be"', {"hamlet"}),
        ('"heron flew"', {"body"}),
        ('"flew heron"', set()),
        ("filesystem", {"joined", "apart"}),
        ("file system", {"joined", "apart"}),
        ("C++", {"joined"}),
        ("car", {"jumbled", "apart"}),
        ("Haus", {"german"}),
        ("vogel", {"german"}),
        ("東京タワー", {"japanese"}),
        ("京東", set()),
        ("dodo", set()),  # gone
        ("stork", set()),  # replaced
        ("secret", set()),  # noindex
        ("title:snake", set()),
        ("sna*", set()),
        ('("snake', {"body"}),
        ("^snake'; --", {"body"}),
        ("-snake", set()),
    ],
)
def test_the_query_language(job, query, names):
    assert set(found(job, query)) == names


def test_with_any_more_clauses_rank_first(job):
    names = found(job, "heron nest snake", any_clause=True)
    assert names == ["body", "title", "heading", "half"]


def test_any_text_is_a_query(job):
    pieces = [*"\"'()*^:+-{}#, \0\ud800", "NEAR", " AND ", " NOT ", " OR ", "snake", "鳥"]

    @settings(max_examples=150)
    @given(st.lists(st.sampled_from(pieces), max_size=8).map("".join))
    def check(text):
        assert set(found(job, text)) <= {"body", "japanese", "hamlet", "jumbled", "half"}

    check()


def test_snippets_mark_the_words_as_the_page_writes_them(job):
    [hit] = search(job, job.read_query("reiher haus"), 10)
    assert [part for part, is_match in parts_of(hit.snippet) if is_match] == ["Reiher", "Häuser"]


def test_ranks_are_bm25():
    with open_store(None, write=True) as store:
        for key, words in enumerate([("heron", "", "a heron b"), *[("", "", "a b")] * 3]):
            store.apply(Change(record=Record(key, f"http://a.test/{key}"), words=words))
        [(_, rank)] = store.index.search(Match([[("heron",)]]))
        assert store.index.search(Match([[('heron" OR "a',)]])) == []
    count, length, mean_length = 5 + 1, 4, 10 / 4
    saturated = count * 2.2 / (count + 1.2 * (0.25 + 0.75 * length / mean_length))
    assert rank == pytest.approx(math.log(3.5 / 1.5) * saturated)


def test_a_query_may_start_with_a_minus(scrapy, job_folder):
    done = scrapy("search", job_folder, "-snake", "-hat", "heron nest", "--json", "--top", "1")
    [hit] = json.loads(done.out)
    assert (name_of(hit["url"]), hit["title"], hit["highlights"]) == ("title", "Heron", [[0, 4]])


def test_a_pipe_gets_no_escapes(scrapy, job_folder):
    done = scrapy("search", job_folder, "--", "--villain")
    assert "**villain** [2J <script>" in done.out
    assert not {"\x1b", "\u202e"} & {*done.out}


def test_a_terminal_gets_colour(job, monkeypatch):
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    monkeypatch.delenv("NO_COLOR", raising=False)
    entry = search_command._entry(1, *search(job, job.read_query("villain"), 1))
    assert "\x1b[1;33mvillain\x1b[0m [2J" in entry


def test_no_hit_is_no_error(scrapy, job_folder):
    done = scrapy("search", job_folder, "snake crane", "--json")
    assert (done.status, json.loads(done.out)) == (0, [])
    assert "--any" in done.log
