import random
from collections import Counter

import msgpack
import pytest

from focused.extract import Document, Link
from focused.judges.relevance import first_verdict
from focused.net.urls import host_of, key_of
from focused.scorers import Topic
from focused.store import Entry, State
from focused.strategies import Visit
from focused.strategies.learned import Learned, memory
from focused.strategies.learned.pages import Templates
from focused.strategies.shark import Shark
from focused.strategies.single_page import rate_links
from focused.utils.steps import LINKS_IN_A_STEP
from focused.verdict import Rules
from tests.strategies.webs import (
    BIRDS,
    HOME,
    TAXES,
    document,
    endless,
    entry,
    heron_page,
    order,
    page,
    prose,
    take,
    tax_page,
    walk,
)


def good_share(urls):
    return sum("/b" in url for url in urls) / len(urls)


def test_it_learns_words_that_the_query_lacks():
    walked = walk(strategy := Learned(Topic("heron")), endless())
    assert good_share(take(walked, 100)[20:]) > 0.75
    assert good_share(order(Shark, endless(), count=100)[20:]) < 0.55
    words = [word for word, _ in strategy.learned_words()]
    assert {"plumage", "wading", "migration"} <= set(words)  # as written, not as stems
    assert not set(words[:10]) & set(TAXES.split())


def test_it_learns_which_folder_pays():
    links = [(f"/{folder}/{number}", "item") for number in range(80) for folder in ("x1", "x2")]
    web = {"/": page("", *links)} | {url: heron_page(url) for url, _ in links if "x2" in url}
    assert Counter(url[:3] for url in order(Learned, web, count=70)[30:]) == {"/x2": 40}


def test_it_learns_which_list_pays():
    lists = [[f"/{number}" for number in range(start, start + 8)] for start in (0, 8)]
    items = ("".join(f"<li><a href={url}>item</a>" for url in urls) for urls in lists)
    web = {"/": "".join(f"<ul>{each}</ul>" for each in items)}
    web |= {url: heron_page(url) for url in lists[1]}
    walked = walk(Learned(Topic("heron")), web, seeds=["/", "/0", "/8"])
    assert take(walked, 10)[3:] == lists[1][1:]


def test_it_passes_through_the_off_topic_hub_that_a_good_page_names():
    web = {
        "/": page("", ("/h", "heron"), *((f"/t{number}", "notes") for number in range(30))),
        "/h": heron_page(0, ("/hub", "index")),
        "/hub": page("", ("/x", "payroll"), ("/b", "heron colony")),
    }
    assert order(Learned, web, count=4) == ["/", "/h", "/hub", "/b"]


@pytest.mark.parametrize(("language", "anchor"), [("en", "All topics"), ("de", "Übersicht")])
def test_with_no_scent_it_goes_to_an_overview_first(language, anchor):
    links = ("/t", "payroll"), ("/hub", anchor), ("/h", "heron")
    web = {"/": page("", *links).replace("'en'", language)}
    assert order(Learned, web) == ["/", "/h", "/hub", "/t"]


def test_a_dull_pages_new_links_are_rated_between_reviews():
    links = [(f"/t{number}", "item") for number in range(700)]
    web = {"/": page("", *links)}
    web |= {url: page("Taxes", (f"/b{url}", "heron")) for url, _ in links[500:]}
    fetched = order(Learned, web)
    assert all(fetched.index(f"/b{url}") == fetched.index(url) + 1 for url, _ in links[500:520])


MENU = "<div>Heron Press: heron books, heron prints, wading heron colony plumage and marsh</div>"


def test_a_sites_template_does_not_pass_for_topic():
    def on_site(html):
        return html.replace("<body>", f"<body>{MENU}")

    examples = [document(on_site(heron_page(seed))) for seed in range(3)]
    web = {f"/t{number}": on_site(page(f"Form {number}", title="Forms")) for number in range(8)}
    web |= {"/": on_site(page("", *((url, "form") for url in web))), "/b": on_site(heron_page(9))}
    web["/t7"] = on_site(page("Form 7", ("/b", "form")))
    topic = Topic(examples=examples)
    assert topic.assess(document(web["/t5"])).relevant  # the scorer alone is fooled
    pages = list(walk(Learned(topic), web))
    assert [each.document.url for each in pages[3:] if each.relevant] == [f"{HOME}b"]
    assert [each.score for each in pages] == [topic.assess(each.document).score for each in pages]


def test_a_template_is_what_most_pages_of_one_host_repeat():
    templates = Templates()
    found = []
    for n in range(4):
        each = Document(title=f"Post {n} | Blog", text=f"menu\npage {n}\n{'aside' * (n < 2)}")
        templates.learn("a", each)
        found.append(templates.find("a", each))
    assert found == [set(), set(), {"menu", "Blog"}, {"menu", "Blog"}]
    assert templates.find("b", each) == set()


def test_by_keyword_relevant_still_means_every_clause():
    pages = list(walk(Learned(Topic("heron estuary")), endless(size=20)))
    assert {each.relevant for each in pages} == {True, False}
    assert all(each.relevant == (each.score == 1) for each in pages)


def resumed(walked, snapshot):
    walked.strategy = Learned(walked.strategy.topic)
    walked.strategy.restore(msgpack.unpackb(msgpack.packb(snapshot)))
    return walked


def test_a_resumed_crawl_goes_on_as_if_never_stopped():
    straight, stopped = (walk(Learned(Topic("heron")), endless()) for _ in range(2))
    assert take(straight, 30) == take(stopped, 30)
    learned = stopped.strategy.learned_words()
    resumed(stopped, stopped.strategy.snapshot())
    assert stopped.strategy.learned_words() == learned
    assert take(stopped, 20) == take(straight, 20)


@pytest.mark.parametrize("snapshot", [None, [1], {"learned": 99}, {"learned": 1, "memory": {}}])
def test_without_a_usable_snapshot_the_entries_carry_the_crawl_on(snapshot):
    web = {"/tax": tax_page(0, ("/x", "more")), "/heron": heron_page(0, ("/y", "more"))}
    walked = walk(Learned(Topic("heron")), web, seeds=["/tax", "/heron", "/"])
    take(walked, 2)
    for url in ("/x", "/y"):
        entry(walked, url).priority = 999  # so that they have to be rated again
        walked.store([entry(walked, url)])
    assert take(resumed(walked, snapshot)) == ["/", "/y", "/x"]


def test_memory_is_bounded_and_forgotten_links_are_still_fetched(monkeypatch):
    for name, limit in [("MAX_PAGES", 20), ("MAX_EDGES", 120), ("MAX_LINKS", 100)]:
        monkeypatch.setattr(memory, name, limit)
    walked = walk(strategy := Learned(Topic("heron")), endless())
    assert good_share(take(walked, 200)) > good_share(order(Shark, endless(), count=200)) + 0.1
    assert len(walked.entries) > 500
    assert len(strategy.memory.pages) <= 20
    assert len(strategy.memory.links) <= 100
    assert max(len(msgpack.packb(each.evidence)) for each in walked.entries.values()) < 50
    take(walked)
    assert not any(each.is_open for each in walked.entries.values())


def test_a_large_pages_links_keep_their_words_while_other_pages_fill_the_memory(monkeypatch):
    monkeypatch.setattr(memory, "MAX_PAGES", 5)
    small = iter(walked := walk(strategy := Learned(Topic("heron")), endless()))
    links = [Link(f"http://b.test/{number}", "more") for number in range(3 * LINKS_IN_A_STEP)]
    links[7].context = "where the heron nests"
    leads = [(link, Entry(key_of(link.url), link.url, "b.test", 1)) for link in links]
    large = strategy.topic.assess(Document("http://b.test/", text="An index.", links=links))
    visit = Visit(large, Entry(1, "http://b.test/", "b.test", state=State.TAKEN), leads, walked)
    for _ in strategy.prepare(visit):
        take(small, 4)
    assert strategy.pages_seen == 12
    strategy.observe(visit)
    assert max(leads, key=lambda lead: lead[1].priority)[0] is links[7]
    assert len(strategy.memory.pages) <= 5


def test_pages_that_arrive_together_each_get_their_own_confidence_and_ratings():
    take(walked := walk(strategy := Learned(Topic("heron")), endless()), 80)
    visits = []
    for name, title, words in (("t", "Taxes", TAXES), ("b", "Heron", BIRDS), ("u", "Taxes", TAXES)):
        url, link = f"{HOME}/{name}-new", Link(f"{HOME}/{name}-next", words.split()[0])
        scored = strategy.topic.assess(Document(url, title, text=prose(words, 1), links=[link]))
        own, lead = (Entry(key_of(each), each, host_of(each), 1) for each in (url, link.url))
        own.state = State.TAKEN
        visits.append(Visit(scored, own, [(link, lead)], walked))
        list(strategy.prepare(visits[-1]))
    confidences = []
    for visit in visits:
        strategy.observe(visit)
        confidences.append(strategy.confidence(visit))
        assert strategy.pages_seen == 83
    assert [confidence > 0.5 for confidence in confidences] == [False, True, False]
    first, second, third = (visit.leads[0][1] for visit in visits)
    assert second.priority > max(first.priority, third.priority)
    assert first.evidence and third.evidence


def test_an_excluded_page_promises_nothing():
    web = {
        "/": page("", ("/shop", "heron"), ("/wild", "heron")),
        "/shop": page("heron heron price", ("/x", "more"), title="Heron"),
        "/wild": page("heron heron marsh", ("/y", "more"), title="Heron"),
    }
    walked = walk(Learned(Topic("heron -price")), web, seeds=["/", "/shop", "/wild"])
    take(walked, 3)
    assert entry(walked, "/y").priority > entry(walked, "/x").priority


def test_a_sitemaps_links_are_ranked_and_it_is_not_judged():
    strategy = Learned(topic := Topic("heron"))
    links = [Link(f"{HOME}{path}") for path in ("tax-forms", "birds/grey-heron", "about")]
    sitemap = Document(f"{HOME}sitemap.xml", links=links, content_type="application/xml")
    tax, heron, about = (priority for _, priority in rate_links(strategy, topic.assess(sitemap)))
    assert heron > max(tax, about)
    assert len(strategy.memory.pages) == 0


@pytest.mark.parametrize("html", ["<p>", "<p>the of and</p>", "<a href=/>home</a><a href=/x></a>"])
@pytest.mark.parametrize("examples", [[], ["<p>"], [heron_page(1)]])
@pytest.mark.filterwarnings("error")
def test_pages_without_words_get_ordinary_priorities(html, examples):
    topic = Topic(None if examples else "heron", list(map(document, examples)))
    walked = walk(Learned(topic), {"/": html, "/x": html})
    assert take(walked)[0] == "/"
    assert all(0 <= each.priority <= 999 for each in walked.entries.values())


def listing(title, posts, more=""):
    items = "".join(
        f'<article><h2><a href="{url}">What happened on day {url[6:]}</a></h2>'
        f"<time datetime=2020-01-02>2 Jan</time><p>{text}</p></article>"
        for url, text in posts
    )
    following = f'<a rel=next href="{more}">Older</a>' if more else ""
    return f"<html lang=en><title>{title}</title><main><h1>{title}</h1>{items}</main>{following}"


def blog():
    """Two subjects of 40 posts each. A post's tags list only that post."""
    web = {"/": page("", ("/s/taxes", "Taxes"), ("/s/herons", "Herons"))}
    for name, letter, words in (("taxes", "t", TAXES), ("herons", "b", f"heron {BIRDS}")):
        posts = [(f"/post/{letter}{number}", prose(words, number)) for number in range(40)]
        for start in range(0, 40, 8):
            url, more = f"/s/{name}?from={start}", f"/s/{name}?from={start + 8}"
            html = listing(name.title(), posts[start : start + 8], more * (start < 32))
            web[url.removesuffix("?from=0")] = html
        for url, text in posts:
            tag = f"/k/{name}-{url[6:]}"
            footer = f'<footer><a rel=tag href="{tag}">{name}</a></footer></body>'
            web[url] = page(text, title=text[:20]).replace("</body>", footer)
            web[tag] = listing(name, [(url, text)])
    return web


@pytest.mark.parametrize("topic", [{"query": "heron"}, {"about": "herons and other wading birds"}])
def test_it_works_through_a_category_that_pays_and_skips_tags_that_add_nothing(topic):
    fetched = take(walk(Learned(Topic(**topic)), blog()), 55)
    assert sum(url.startswith("/post/b") for url in fetched) >= 38
    assert sum(url.startswith("/k/") for url in fetched[:46]) <= 6


def test_a_link_that_shares_no_word_with_the_topic_is_found_by_its_meaning():
    others = ["Tariffs", "Trombones", "Viaducts", "Operas", "Solvents", "Turbines", "Sonnets"]
    menu = [(f"/t{number}", anchor) for number, anchor in enumerate(others)]
    web = {"/": page("", *menu, ("/c", "Parrots"))}
    assert order(Learned, web, "birds", 2) == ["/", "/c"]


def test_translations_go_last():
    others = "".join(
        f'<a hreflang={c} href="http://{c}.test/heron">heron</a>' for c in ("de", "fr")
    )
    web = {"/": heron_page(0, ("/t", "more")).replace("<ul>", f"{others}<ul>")}
    assert order(Learned, web, count=2) == ["/", "/t"]


def test_a_feeds_summary_rates_its_entry():
    links = [
        Link(f"{HOME}{n}", "Notes", "On payroll" if n != 7 else "On the heron") for n in range(9)
    ]
    feed = Topic("heron").assess(Document(HOME, links=links, content_type="application/xml"))
    assert max(rate_links(Learned(Topic("heron")), feed), key=lambda pair: pair[1])[0] is links[7]


@pytest.mark.parametrize("teacher", ["user", "reader"])
def test_verdicts_steer_towards_one_kind_of_page_on_the_topic(teacher):
    kinds = {"w": BIRDS, "s": "lamp price basket discount delivery checkout voucher gift"}
    web = {}
    for number in range(150):
        rng = random.Random(number)
        links = [(f"/{k}{rng.randrange(150)}", rng.choice(kinds[k].split())) for k in "wswsws"]
        for kind, words in kinds.items():
            text = f"The heron. {prose(words, number)} heron"
            web[f"/{kind}{number}"] = page(text, *links, title="Heron")

    def share_of_shop(wanted):
        seeds = [f"/{kind}{number}" for number in range(4) for kind in kinds]
        walked = walk(strategy := Learned(Topic("heron")), web, seeds)
        for url in take(walked, len(seeds)):
            fits, stored = url[1] == wanted, entry(walked, url)
            if teacher == "reader":
                strategy.note_readings({stored.key: fits})
            else:
                walked.store(strategy.mark(walked.fetch(stored.url), stored, fits, walked))
        return sum(url[1] == "s" for url in take(walked, 20)) / 20

    assert share_of_shop("s") > 0.8 > 0.2 > share_of_shop("w")


def test_marks_teach_the_verdict_on_other_pages_and_can_be_taken_back():
    shop = "heron lamp price basket discount delivery checkout voucher"
    texts = {f"/{n}": prose(shop if n % 2 else f"heron {BIRDS}", n) + " heron" for n in range(12)}
    web = {
        url: page(text, ("/buy", "price basket"), ("/see", "marsh")) for url, text in texts.items()
    }
    walked = walk(strategy := Learned(Topic("heron")), web, seeds=list(texts))
    take(walked, 12)

    def mark(url, is_relevant):
        walked.store(
            strategy.mark(walked.fetch(HOME + url[1:]), entry(walked, url), is_relevant, walked)
        )

    def confidence(url):
        return strategy.reconsider(walked.fetch(HOME + url[1:]), entry(walked, url))

    assert min(confidence("/10"), confidence("/11")) >= 0.5
    for number in range(6):
        mark(f"/{number}", number % 2 == 0)
    assert confidence("/10") > 0.5 > confidence("/11")
    assert entry(walked, "/see").priority > entry(walked, "/buy").priority
    for number in range(6):
        mark(f"/{number}", None)
    assert confidence("/11") >= 0.5


def test_reconsidering_a_forgotten_page_changes_nothing():
    walked = walk(strategy := Learned(Topic("heron")), endless())
    take(walked, 10)
    before = strategy.snapshot()
    unseen = [walked.fetch(f"{HOME}{name}399") for name in "bt"]
    good, bad = (
        strategy.reconsider(each, Entry(5, each.document.url, "a.test")) for each in unseen
    )
    assert good > 0.5 > bad
    assert strategy.snapshot() == before


def test_a_listing_is_relevant_only_if_its_kind_is_wanted():
    topic = Topic("heron")
    scored = topic.assess(Document(text="heron", kind="listing"))
    assert not first_verdict(scored, Rules()).relevant
    assert first_verdict(scored, Rules({"content", "listing"})).relevant


def test_a_snapshot_tells_which_marks_need_no_teaching_again(monkeypatch):
    monkeypatch.setattr(memory, "MAX_PAGES", 6)
    monkeypatch.setattr(memory, "MAX_MARKS", 2)
    walked = walk(strategy := Learned(Topic("heron")), endless())
    marks = {url: "/b" in url for url in take(walked, 20)}
    for url, mark in [*marks.items(), (taken_back := "/", None)]:
        strategy.mark(walked.fetch(HOME + url[1:]), entry(walked, url), mark, walked)
    resumed = Learned(Topic("heron"))
    resumed.restore(msgpack.unpackb(msgpack.packb(strategy.snapshot()), strict_map_key=False))
    assert len(resumed.memory.pages) < 10
    del marks[taken_back]
    assert resumed.known_marks() == {entry(walked, url).key: mark for url, mark in marks.items()}
