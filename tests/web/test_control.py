"""Crawls that are started, edited and mended on the page, and what it says when they fail."""

import json
import re
from urllib.parse import parse_qs, urlsplit

from focused import Job
from focused.web.forms import CAN_RENDER, new_call
from tests.support.reader import serve_reader
from tests.support.scrapy import crawl_words, wait_until
from tests.support.web import Proxy, Reply, Site, page, prose, redirect, robots
from tests.web.conftest import counts, headlines, text_of

JARGON = re.compile(r"\b[a-z]+_[a-z]+\b|[A-Z]+_[A-Z]+| -[as] |\bseeds?\b|\bhosts?\b|\bscrapy\b")


def told(found):
    """Return what a page says of its crawl's state and troubles, which must be in plain words."""
    text = " ".join(text_of(found, part) for part in ("#status", "#troubles", "#progress"))
    assert not JARGON.findall(text), text
    return text


def chain(site, word="heron", length=1000):
    """Make each page of a site lead to the next."""

    def answer(hit):
        number = int(hit.path[1:] or 0) if hit.path != "/robots.txt" else length
        links = [f"/{number + 1}"] * (number + 1 < length)
        return page(f"{word} {prose(hit.path)}", links, f"Page {number}")

    site.fallback = answer


def test_a_topic_that_the_site_lacks_gets_the_range_and_advice(visit, jobs, a):
    chain(a, "stork")
    finds = visit.crawl("none", seeds=a.url(), max_pages="50")
    low, high = Job(jobs / "none").status()["forecast"].values()
    assert low == 0 and high < 10
    assert "None of 50 pages is relevant. These sites may lack the topic." in told(finds)
    assert (f"0 to {high} relevant" if high else "No relevant page is likely") in told(finds)


def test_a_site_that_goes_down_is_told_and_resumed(visit):
    site = Proxy()
    chain(site, length=5)
    site["/2"] = [lambda hit: site.go_down() or site.answer(hit), site.fallback]
    down = visit.crawl("down", seeds=site.url())
    assert (text_of(down, ".state"), text_of(down, "#run")) == ("Site down", "Resume")
    assert "Down or not answering: 127.0.0.1, with 1 link left" in told(down)
    site.come_up()
    resumed = visit.press("down", "#run")
    site.close()
    assert (text_of(resumed, ".state"), counts(resumed)) == ("Finished", [5, 5, 0])
    assert not resumed.css("#troubles li, #run")


def test_each_start_page_that_fails_has_its_cause_and_remedy(visit, a, b):
    dead, inner = Site("127.0.0.3"), Site("127.0.0.4")
    dead.close()
    a["/"] = page(f"heron {prose(0)}", a.fill([f"/{n}" for n in range(30)], "heron"))
    a["/robots.txt"] = robots("User-agent: *\nDisallow: /closed")
    a["/members"], a["/away"] = Reply(status=401), redirect(inner.url())
    a["/app"] = '<title>App</title><div id="root"></div><script src="/app.js"></script>'
    b["/"] = page(f"stork {prose(1)}")
    expected = {
        dead.url(): "does not answer. If the site is down, try again",
        a.url("/missing"): "no such page. Check the address",
        a.url("/members"): "wants a sign-in",
        a.url("/closed"): "keeps crawlers out",
        a.url("/away"): "Stay on these sites",
        a.url("/app"): "only in a browser",
        b.url(): "not on the sites that the crawl stays on",
    }
    seeds = "\n".join([a.url(), *expected])
    finds = visit.crawl("mixed", seeds=seeds, stay="", allowed_domains="127.0.0.1, 127.0.0.3")
    inner.close()
    told(finds)
    for found, rows in ((finds, "#troubles li"), (visit("/jobs/mixed/sites"), ".seeds .failed")):
        lines = dict(text_of(row, "").split(": ", 1) for row in found.css(rows))
        assert lines.keys() == expected.keys()
        assert [url for url, words in expected.items() if words not in lines[url]] == []
    if CAN_RENDER:
        anew = visit.follow(finds, "#troubles a").css("#about")[0].root
        call = new_call(dict(next(anew.iterancestors("form")).form_values()))
        assert (call["FOCUSED_RENDER"], call["seeds"]) == ("true", seeds)


def test_a_corrected_robots_txt_is_read_at_try_again(visit, a):
    a["/"], a["/robots.txt"] = page("heron", title="Herons"), robots("User-agent: *\nDisallow: /")
    closed = visit.crawl("closed", seeds=a.url())
    assert "keeps crawlers out" in told(closed) and text_of(closed, "#run") == "Try again"
    a["/robots.txt"] = robots("")
    assert headlines(visit.press("closed", "#run")) == ["Herons"]


def test_save_and_crawl_crawls_or_says_why_not(visit, a):
    chain(a, length=6)
    visit.crawl("edited", seeds=a.url(), max_pages="3")
    refused = visit.submit(visit("/jobs/edited/edit"), "#about", status=400)
    assert "raise this to crawl on" in text_of(refused, "#max_pages-help")
    assert "Nothing more could be fetched. Give it more" in told(visit.edit("edited", query="page"))
    assert counts(visit.edit("edited", max_pages="50")) == [6, 6, 0]
    assert "Nothing more could be fetched. No link is left" in told(visit.edit("edited"))


def test_an_edit_with_a_dead_example_is_kept_until_it_is_corrected(visit, a):
    failed = visit.edit("birds", query="stork", examples=a.url("/dead"))
    assert f"{a.url('/dead')}: There is no such page" in told(failed)
    assert text_of(failed, "h1") == "heron"
    form = visit.follow(failed, "#mend")
    assert form.css("#query").attrib["value"] == "stork"
    assert text_of(form, "#examples") == a.url("/dead")
    assert a.url("/dead") in text_of(form, "#examples-help.problem")
    mended = visit.edit("birds", examples="")
    assert text_of(mended, "h1") == "stork" and not mended.css("#status .notice")


def test_a_form_that_was_opened_before_another_change_changes_only_what_was_edited(visit, jobs):
    stale = visit("/jobs/birds/edit")
    visit.edit("birds", query="stork")
    visit.submit(stale, "#about", max_pages="77")
    assert text_of(visit.wait("birds"), "h1") == "stork"
    assert visit("/jobs/birds/edit").css("#max_pages").attrib["value"] == "77"


def test_start_pages_are_shown_and_replaced(visit, a, b):
    a["/"], b["/"] = page(f"heron {prose(0)}", title="A"), page(f"heron {prose(1)}", title="B")
    seeds = [a.url(), a.url("/missing")]
    assert visit.crawl("seeded", seeds=" ".join(seeds)).css("#troubles li")
    assert text_of(visit("/jobs/seeded/edit"), "#seeds").split() == seeds
    replaced = visit.edit("seeded", seeds=b.url())
    assert sorted(headlines(replaced)) == ["A", "B"] and not replaced.css("#troubles li")
    assert text_of(visit("/jobs/seeded/edit"), "#seeds") == b.url()
    assert a.fetched == ["/", "/missing"]


def test_a_form_that_is_sent_twice_acts_once(visit, jobs, a):
    chain(a)
    form = visit("/new")
    for _ in range(2):
        visit.submit(form, "#about", query="heron", seeds=a.url(), stay="on", max_pages="2")
    assert sorted(path.name for path in jobs.iterdir()) == ["birds", "heron"]
    used = visit.wait("heron")
    for _ in range(2):
        visit.submit(used, "#run")
        assert counts(visit.wait("heron")) == [4, 4, 1]


def test_a_crawl_is_stopped_while_its_example_hangs(visit, a):
    a["/"] = [Reply(wait=300), page(f"heron {prose(0)}", title="Herons")]
    starting = visit("/new", {"examples": a.url(), "stay": "on", "name": "slow"})
    wait_until(lambda: a.fetched)
    assert not starting.css("#run[disabled]")
    assert text_of(visit.press("slow", "#run"), ".state") == "Paused"
    assert counts(visit.press("slow", "#run"))[1] == 1


def test_a_crawl_is_renamed_and_deleted_and_a_users_files_stay(visit, jobs):
    visit.submit(visit("/jobs/birds/edit"), "#new-name", name="../out", status=400)
    renamed = visit.submit(visit("/jobs/birds/edit"), "#new-name", name="Herons 2")
    assert headlines(renamed) and [path.name for path in jobs.iterdir()] == ["Herons 2"]
    (jobs / "Herons 2" / "notes.txt").touch()
    home = visit.submit(visit("/jobs/Herons 2/edit"), ".danger")
    assert text_of(home, "h1") == "Start a crawl"
    assert [path.name for path in jobs.rglob("*")] == ["Herons 2", "notes.txt"]


def test_conditions_show_their_evidence_and_what_they_turned_away(visit, scrapy, jobs, a, b):
    quotes = {True: "The colony is wild.", False: "These birds live in a zoo."}
    for fits, quote in quotes.items():
        a[f"/{fits}"] = page(f"A heron on its nest. {quote} {prose(fits)}", title=f"Heron {fits}")
    a["/"] = page(prose(0), ["/True", "/False"], "Start")

    def decide(instructions, text):
        fits = "wild" not in instructions or quotes[True] in text
        return {"fits": fits, "evidence": quotes[fits]}

    reader = {"reader": serve_reader(b, decide), "reader_model": "any"}
    scrapy.crawl(seeds=a.url(), allowed_domains="seeds", JOBDIR=jobs / "read", **reader)
    finds = visit.edit("read", must="describe a wild colony\r\n")
    assert text_of(finds, "#conditions") == "Conditions: describe a wild colony"
    assert (headlines(finds), text_of(finds, "blockquote")) == (["Heron True"], quotes[True])
    refused = visit("/jobs/read/", show="irrelevant")
    [chip] = [each for each in refused.css(".chip") if "wild colony" in text_of(each, "")]
    text = visit.follow(visit(chip.attrib["href"]), ".pages h3 a")
    assert "Turned away. Does not meet: describe a wild colony" in text_of(text, "#judge")
    assert text_of(text, "article mark") == quotes[False]


def test_a_crawl_without_start_pages_searches_for_some(visit, a, b):
    a["/"] = page(f"heron {prose(0)}", title="Herons")
    results = json.dumps({"results": [{"url": a.url()}]})
    b.fallback = lambda hit: Reply(status=503)
    search = [f"FOCUSED_SEARCH_URL={b.url('/search')}", "FOCUSED_SEARCH_SERVICE=searxng"]
    visit.folder.settings.extend(search)
    failed = visit.crawl("found", allowed_domains="127.0.0.1")
    assert "search for pages to start from gave none" in told(failed)
    b.fallback = Reply(results, content_type="application/json")
    assert headlines(visit.press("found", "#run")) == ["Herons"]
    assert "heron" in parse_qs(urlsplit(b.fetched[-1]).query)["q"][0]
    assert a.url().removeprefix("http://") in text_of(visit("/jobs/found/sites"), ".seeds")


def test_a_block_holds_for_subdomains_until_it_is_lifted(visit, jobs, a):
    hosts = ["birds.test", "www.birds.test", "lovebirds.test"]

    def answer(hit):
        links = [f"http://{host}/{number}" for host in hosts for number in range(4)]
        return page(f"heron {prose(hit.path)}", links, hit.path)

    a.fallback = answer
    visit.env |= {"http_proxy": a.origin, "https_proxy": a.origin, "no_proxy": ""}
    seeds = " ".join(f"http://{host}/0" for host in hosts)
    assert counts(visit.crawl("sub", seeds=seeds, max_pages="3")) == [3, 3, 9]
    blocked = visit.submit(visit("/jobs/sub/sites"), "[value='birds.test']")
    assert counts(blocked) == [1, 3, 3]
    assert "blocked with birds.test" in text_of(blocked, "[id='site-www.birds.test']")
    assert counts(visit.press("sub", "#run", more="50")) == [4, 6, 0]
    assert {urlsplit(url).hostname for url in a.fetched[-3:]} == {"lovebirds.test"}
    lifted = visit.submit(visit("/jobs/sub/sites"), "[name=unblock]")
    assert counts(lifted) == [6, 6, 6]
    assert sum(map(int, lifted.css(".sites td:nth-child(5)::text").getall())) == 6


def test_marks_steer_a_crawl_that_an_unmarked_one_does_not_follow(visit, a):
    kinds = {"nest": "colony eggs chicks twigs", "food": "fishing frogs eels voles"}

    def answer(hit):
        kind, _, number = hit.path[1:].partition("/")
        numbers = range(3 * int(number or 0) + 1, 3 * int(number or 0) + 4)
        links = [(f"/{k}/{n}", f"heron {kinds[k]}") for n in numbers for k in kinds]
        return page(
            f"heron {kinds.get(kind, '')} " * 3 + prose(hit.path), links, f"{kind} {number}"
        )

    a.fallback = answer
    shares = {}
    for name in ("unmarked", *kinds):
        finds = visit.crawl(name, seeds=a.url(), max_pages="13")
        for entry in finds.css(".pages > li") if name in kinds else ():
            visit.submit(entry, ".yes" if name in text_of(entry, "h3") else ".no")
        visit.press(name, "#run", more="20")
        shares[name] = sum("nest" in path for path in a.fetched[-20:]) / 20
    assert shares["nest"] >= shares["unmarked"] >= shares["food"]
    assert shares["nest"] > 0.7 and shares["food"] < 0.3, shares


def test_a_crawl_that_cannot_begin_says_why_and_can_be_mended(visit, a):
    a["/"] = page(f"heron {prose(1)}", title="Herons")
    visit("/new", {"query": "heron", "examples": a.url("/missing"), "stay": "on", "name": "try"})
    assert text_of(visit.wait("try"), ".state") == "Failed"
    assert "/missing" in text_of(visit("/jobs/try/"), ".notice")
    assert text_of(visit("/jobs/try/edit"), "#examples") == a.url("/missing")

    visit("/jobs/try/edit", {"query": "heron", "seeds": a.url(), "stay": "on"})
    mended = visit.wait("try")
    assert (text_of(mended, ".state"), headlines(mended)) == ("Finished", ["Herons"])
    assert not text_of(mended, ".notice")


def test_a_crawl_from_the_command_line_is_paused_and_given_more(visit, scrapy, jobs, a):
    a.fallback = lambda hit: Reply(page(f"heron {prose(hit.path)}", [f"/{len(a.hits)}"]), wait=0.05)
    (jobs / "typed").mkdir()
    (jobs / "typed" / "pause").touch()  # left over from an earlier run
    words = crawl_words(seeds=a.url(), allowed_domains="seeds", JOBDIR=jobs / "typed")
    running = scrapy.start(*words)
    wait_until(lambda: len(a.fetched) > 8)
    visit("/jobs/typed/pause", {})
    assert running.wait().status == 0
    assert text_of(visit("/jobs/typed/"), ".state") == "Paused"

    budget = len(a.fetched) + 2
    visit("/jobs/typed/edit", {"query": "heron", "stay": "on", "max_pages": str(budget)})
    assert text_of(visit.wait("typed"), ".state") == "Budget used"
    assert len(a.fetched) == len({*a.fetched}) == budget


def test_an_edit_that_came_with_a_job_names_no_code_or_server(visit, jobs, a, b):
    chain(a)
    visit.crawl("gift", seeds=a.url(), max_pages="1")
    (jobs / "planted.py").write_text("open('sign', 'w')")
    edit = {"max_pages": "2", "strategy": "planted.Thing", "reader": b.url()}
    (jobs / "gift/edit.json").write_text(json.dumps({1: edit}))
    visit("/jobs/gift/resume", {})
    assert counts(visit.wait("gift"))[1] == 2

    (jobs / "gift/edit.json").write_text(json.dumps({2: {"scorer": "planted.Thing"}}))
    assert "planted.Thing" in text_of(visit("/jobs/gift/resume", {}, 400), "main")
    assert not (jobs / "sign").exists() and not b.hits
