"""What both stores promise of pages, facts and the search index."""

import math
import random
from collections import Counter
from dataclasses import replace

import pytest

from focused.errors import WrongCall
from focused.store import Change, Entry, LinkKind, Record, Reply, State, open_store
from focused.store.index import Match
from focused.verdict import DROPPED, Judge
from tests.store.making import Worker, entry


def found(store, *clauses, **more):
    """Search for clauses that are each written like `red fox|wolf`, and return the paths."""
    match = Match([[each.split() for each in clause.split("|")] for clause in clauses], **more)
    ids = [page_id for page_id, _ in store.index.search(match)]
    return [page.url.rpartition("/")[2] for page in store.pages.by_ids(ids)]


def test_a_page_comes_back_as_it_went_in(store):
    fields = {"score": 0.1 + 0.2, "relevant": True, "title": "Grüße 鷺 🐦", "text": "it's ? %s $1"}
    fields |= {"h1": ["a", "b"], "links": ["http://a/2"], "reply": Reply(200, [("A", "b")], b"\0")}
    fields |= {"tags": ["é"], "confidence": 0.7, "items": [{"mine": 1}]}
    key = Worker(store).fetch("a/1", **fields)
    assert store.pages.get(key) == Record(key, "http://a/1", site="a", number=1, run=1, **fields)
    assert store.bodies.get(key) == fields["reply"]


def test_pages_are_numbered_and_hidden_ones_are_not_exported(store):
    worker = Worker(store)
    keys = [worker.fetch(f"a/{n}", score=n / 10) for n in range(3)]
    worker.fetch("a/copy", hidden="duplicate")
    store.apply(Change(judged={keys[1]: {Judge.PIPELINE: DROPPED}}))
    store.pages.amend(keys[2], {"mine": 1})
    exported = list(store.pages.by_ids(store.pages.exported_ids()))
    assert [(page.number, page.amended) for page in exported] == [(1, None), (3, {"mine": 1})]
    assert store.pages.best(5) == [(0.2, "", "http://a/2")]
    assert sum(row[-1] for row in store.pages.tally()) == 4


def test_the_best_pages_are_the_relevant_ones_if_there_are_any(store):
    worker = Worker(store)
    worker.fetch("a/tag", score=1.0, kind="listing", title="Tag")
    worker.fetch("a/near", score=0.5, title="Near | Blog", headline="Near")
    assert [title for _, title, _ in store.pages.best(5)] == ["Near", "Tag"]
    for title, confidence in (("Likely", 0.6), ("Sure", 0.9)):
        worker.fetch(f"a/{title}", score=0.4, relevant=True, confidence=confidence, title=title)
    assert [title for _, title, _ in store.pages.best(5)] == ["Sure", "Likely"]


def test_reasons_are_counted(store):
    worker = Worker(store)
    worker.add(entry("a/seed", depth=0, kind=LinkKind.SEED))
    taken = worker.take()
    taken.reason = "HTTP 404"
    worker.end(taken, State.SKIPPED, refused_links=Counter(nofollow=2, none=0))
    worker.queue.apply(Change(refused_links=Counter(nofollow=1)))
    assert store.catalog.skipped() == [("nofollow", 3, ""), ("HTTP 404", 1, "http://a/seed")]
    assert store.catalog.failed_seeds() == [("http://a/seed", "HTTP 404")]


def test_likely_originals_share_the_most_bands(store):
    worker = Worker(store)
    for name, bands in {"a/1": [1, 2], "a/2": [2, 3, -(2**63)], "a/3": [9]}.items():
        worker.fetch(name, bands=bands)
    originals = store.pages.likely_originals([2, 3, -(2**63)], 3)
    assert [page.url for page in originals] == ["http://a/2", "http://a/1"]


def test_facts_and_robots_are_replaced(store):
    for number in (1, 2):
        store.set_facts({"a": {number: b"\0"}, "b": [number]})
        store.site_files.put("http://a", b"\xff" * number, number + 0.25)
    assert [store.fact(name) for name in "abc"] == [{2: b"\0"}, [2], None]
    assert (store.site_files.get("http://a"), store.site_files.get("x")) == (
        (b"\xff\xff", 2.25),
        None,
    )


def test_a_reader_keeps_one_view_beside_a_crawl(store, opened):
    worker = Worker(store)
    worker.fetch("a/1")
    worker.queue.keep_alive()
    reader = opened(write=False)
    worker.fetch("a/2")
    worker.queue.keep_alive()
    assert [len(each.pages.exported_ids()) for each in (reader, opened(write=False))] == [1, 2]


def test_a_reader_keeps_analyses_beside_a_crawl(store, opened):
    worker = Worker(store)
    key = worker.fetch("a/1")
    worker.queue.keep_alive()
    assert opened(write=False).keep_analyses("entities", {key: [{"text": "Māori"}]})
    pages = opened(write=False).pages
    assert [pages.analysis(key, name) for name in ("entities", "x")] == [[{"text": "Māori"}], None]


def test_a_missing_job_cannot_be_read(opened):
    with pytest.raises(WrongCall, match="holds no job"):
        opened(write=False)


def test_odd_text_breaks_no_write(store):
    long = "".join(random.Random(0).choices("abcdefghijklmnopqrstuvwxyz", k=9000))
    worker = Worker(store)
    worker.add(entry(f"{long}/{long}", anchor="a\0b"))
    taken = worker.take()
    assert worker.finish(taken, title="a\0b", h1=["\0"], words=("a\0b", "", f"{long} heron"))
    assert store.pages.get(taken.key).title[::2] == "ab"
    assert found(store, "heron") == found(store, long) == [long]


@pytest.fixture
def indexed(store):
    worker = Worker(store)
    pages = {
        "title": ("heron", "", "a bird"),
        "text": ("bird", "", "the grey heron heron wade"),
        "split": ("grey", "", "heron of c++"),
        "late": ("", "", "grey filler heron " * 9000 + "grey heron"),
        **{f"other{n}": ("", "", "egret") for n in range(6)},
    }
    for name, words in pages.items():
        worker.fetch(f"a/{name}", words=words, language="de" if name == "split" else "en")
    return store


def test_the_rank_is_bm25_with_weights(indexed):
    mean_length = (3 + 6 + 4 + 27_002 + 6) / 10

    def bm25(frequency, length):
        idf = math.log((10 - 2 + 0.5) / (2 + 0.5))
        return idf * frequency * 2.2 / (frequency + 1.2 * (0.25 + 0.75 * length / mean_length))

    ranks = [rank for _, rank in indexed.index.search(Match([[["bird"]]]))]
    assert ranks == pytest.approx([bm25(5, 6), bm25(1, 3)])
    assert len(indexed.index.search(Match([[["bird"]]]), limit=1)) == 1


def test_a_phrase_stands_in_a_row_in_one_part_however_late(indexed):
    assert found(indexed, "grey heron") == ["text", "late"]


def test_clauses_alternatives_exclusions_and_languages(indexed):
    assert sorted(found(indexed, "heron", "wade|c++")) == ["split", "text"]
    assert found(indexed, "heron", exclusions=[["grey"]]) == ["title"]
    assert found(indexed, "heron", languages=["de"]) == ["split"]
    assert found(indexed, "hero") == found(indexed, "c") == []
    assert found(indexed, "egret") == [f"other{n}" for n in range(6)]


@pytest.mark.parametrize("token", ['"', "*", "'); --", "%", "NEAR(", "{a,b}", "$1", "\\"])
def test_a_token_is_never_syntax(indexed, token):
    assert found(indexed, token) == []


def test_a_changed_page_is_found_by_its_new_words_and_a_gone_one_by_none(store):
    worker = Worker(store)
    key = worker.fetch("a/1", words=("", "", "heron"))
    changed = replace(store.pages.get(key), checks=1, status="changed")
    store.apply(Change(record=changed, words=("", "", "egret")))
    assert (found(store, "heron"), found(store, "egret")) == ([], ["1"])
    store.pages.touch(replace(changed, status="gone"))
    assert found(store, "egret") == []


def test_a_search_in_postgres_reads_only_the_pages_that_match(postgres):
    location = postgres.new_job()
    with open_store(location, write=True) as store:
        for number in range(1, 601):
            url, text = f"http://a/{number}", "heron" if number <= 3 else "crane"
            store.links.add([Entry(number, url, "a", state=State.FETCHED)], run=1)
            store.index.add(store.pages.put(Record(number, url, number=number), []), ("", "", text))
        store.database.run("SELECT gin_clean_pending_list('words_by_term')")
        store.database.run("ANALYZE")
    with open_store(location) as store:
        assert found(store, "heron|her on") == ["1", "2", "3"]
        fetched_by_key = "SELECT pg_stat_get_xact_tuples_fetched('words_pkey'::regclass)"
        assert store.database.run(fetched_by_key)[0][0] <= 3


def test_a_text_that_is_indexed_in_parts_is_found_as_a_whole(store, opened, monkeypatch):
    monkeypatch.setattr("focused.store.index._PART_LENGTH", 50)
    monkeypatch.setattr("focused.store.index._OVERLAP", 12)
    tokens, worker = [f"w{number}x" for number in range(60)], Worker(store)
    worker.fetch("a/long", words=("heron", "", " ".join(tokens)))
    worker.fetch("a/short", words=("", "", "heron w0x"))
    store.index.catch_up()
    worker.queue.keep_alive()
    reader = opened(write=False)
    for phrase in zip(tokens, tokens[1:], tokens[2:], strict=False):
        assert found(reader, " ".join(phrase)) == ["long"]
    assert sorted(found(reader, "heron")) == ["long", "short"]
    assert found(reader, "heron", "w0x", "w59x") == ["long"]
    assert found(reader, "w0x", exclusions=[["w59x"]]) == ["short"]
    pieces = "|".join(piece for token in tokens for piece in (token[1:], token[:-1]))
    assert found(reader, pieces) == found(reader, "w59x", "egret") == []
