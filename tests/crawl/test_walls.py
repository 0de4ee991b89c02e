"""Challenge pages, sign-in pages and error pages, which a host gives in place of its own."""

import json
import uuid

import pytest

from tests.support.web import Reply, page, prose, redirect

POSTS = [f"/posts/{number}" for number in range(40)]


def challenge(hit):
    text = f"Checking your browser before you go on. Reference: {uuid.uuid4()}"
    return page(text, title="Just a moment")


def untitled_challenge(hit):
    return page(f"Wir prüfen Ihren Browser. Bitte warten Sie. Kennung {uuid.uuid4().hex[:12]}")


def same_notice(hit):
    return page("サイトはメンテナンス中です。しばらくお待ちください。", title="お知らせ")


def sign_in(hit):
    return redirect("/login")


def sign_in_and_return(hit):
    return redirect(f"/login?next={hit.path}")


def forbidden(hit):
    return Reply("Forbidden", 403)


def blog(site, wall=None):
    """Serve a front page, and behind it either the posts or a wall."""
    site["/"] = page("A blog", [(path, "heron") for path in POSTS], title="Home")
    login = page("Please sign in to go on reading.", title="Sign in")

    def answer(hit):
        if hit.path.startswith("/login"):
            return login
        return wall(hit) if wall else page(f"heron {prose(hit.path)}", title=hit.path[7:])

    site.fallback = answer


@pytest.mark.parametrize("wall", [challenge, same_notice, sign_in, sign_in_and_return, forbidden])
def test_a_wall_is_not_exported_and_a_later_run_gets_the_pages(scrapy, a, wall):
    blog(a, wall)
    done = scrapy.crawl(seeds=a.url(), JOBDIR="job")
    assert done.paths == ["/"]
    assert len({*a.fetched} & {*POSTS}) <= 10
    assert "Walls or error pages stood in the way" in done.log and "127.0.0.1 " in done.log

    blog(a)
    assert scrapy.crawl(JOBDIR="job").paths == sorted(["/", *POSTS])


@pytest.mark.parametrize("wall", [challenge, sign_in_and_return])
def test_a_wall_that_is_on_its_way_to_the_store_is_taken_back_too(scrapy, a, wall):
    (scrapy.folder / "slow.py").write_text(
        "import asyncio\n"
        "class Slow:\n"
        "    async def process_spider_output(self, response, result):\n"
        "        await asyncio.sleep(response.url.endswith('/posts/0'))\n"
        "        async for output in result:\n"
        "            yield output\n"
    )
    blog(a, wall)
    slow = {"SPIDER_MIDDLEWARES": '{"slow.Slow": 500}', "CONCURRENT_REQUESTS_PER_DOMAIN": 4}
    assert scrapy.crawl(seeds=a.url(), JOBDIR="job", strategy="bfs", **slow).paths == ["/"]
    blog(a)
    assert scrapy.crawl(JOBDIR="job").paths == sorted(["/", *POSTS])


@pytest.mark.parametrize("wall", [challenge, untitled_challenge, sign_in])
def test_a_wall_replaces_no_stored_page(scrapy, a, wall):
    blog(a)
    before = scrapy.crawl(seeds=a.url(), JOBDIR="job", strategy="bfs").items
    blog(a, wall)
    a["/"] = wall
    done = scrapy.crawl(JOBDIR="job", revisit=0)
    assert "Walls or error pages stood in the way" in done.log

    def texts(items):
        return {item["url"]: (item["text"], item["status"]) for item in items}

    assert texts(done.items) == texts(before)


def test_a_job_knows_a_wall_again_at_first_sight(scrapy, a):
    blog(a, challenge)
    scrapy.crawl(seeds=a.url(), JOBDIR="job")
    blog(a)
    a[POSTS[-1]] = challenge
    assert scrapy.crawl(JOBDIR="job").paths == sorted(["/", *POSTS[:-1]])


def test_links_that_were_all_missing_for_a_while_are_fetched_by_a_resume(scrapy, a):
    blog(a, lambda hit: Reply(status=404))
    assert scrapy.crawl(seeds=a.url(), JOBDIR="job").skipped("HTTP 404") == len(POSTS)
    blog(a)
    assert scrapy.crawl(JOBDIR="job").paths == sorted(["/", *POSTS])


def test_a_page_that_is_really_rewritten_changes_and_is_asked_for_once(scrapy, a):
    a["/"] = [page(f"heron {prose(1)}", title="Old"), page(f"heron {prose(2)}", title="New")]
    scrapy.crawl(seeds=a.url(), JOBDIR="job")
    [item] = scrapy.crawl(JOBDIR="job", revisit=0).items
    assert (item["status"], item["title"], a.fetched) == ("changed", "New", ["/", "/"])


def test_a_hosts_only_page_is_not_replaced_by_a_short_notice(scrapy, a):
    a["/"] = [page(f"heron {prose(1, 100)}", title="Herons"), challenge]
    scrapy.crawl(seeds=a.url(), JOBDIR="job")
    done = scrapy.crawl(JOBDIR="job", revisit=0)
    assert done.items[0]["title"] == "Herons"
    assert done.skipped("replaced by a short notice") == 1


def test_dead_links_that_answer_200_are_left_out_and_the_good_ones_fetched(scrapy, a):
    dead = [f"/heron-eggs-{number}" for number in range(60)]
    links = [*((path, "heron eggs") for path in dead), *a.fill(POSTS, "heron")]
    a["/"] = page("start", links)
    a.fallback = lambda hit: page(f"Sorry, {hit.path} could not be found", ["more/"])
    done = scrapy.crawl(seeds=a.url(), strategy="bfs")
    assert done.paths == sorted(["/", *POSTS])
    assert len(a.fetched) <= 41 + 10


def test_a_section_of_error_pages_does_not_shut_its_host(scrapy, a):
    dead = [f"/lost/{number}/page" for number in range(40)]
    good = a.fill(POSTS[:3], "heron")
    a["/"] = page("start", [*dead, *good])
    a.fallback = page("There is nothing here any more.", title="Oops")
    assert scrapy.crawl(seeds=a.url(), strategy="bfs").paths == sorted(["/", *good])


def test_good_links_among_dead_ones_are_reached_by_a_probe(scrapy, a):
    good = a.fill((f"/good{number}" for number in range(30)), "heron")
    a["/"] = page("start", [*(f"/dead-{number}" for number in range(6)), *good])
    a.fallback = lambda hit: page(f"Désolé, la page {hit.path} est introuvable")
    assert scrapy.crawl(seeds=a.url(), strategy="bfs").paths == sorted(["/", *good])


def test_many_old_addresses_of_one_article_do_not_hide_it(scrapy, a):
    old = [f"/old/{number}" for number in range(7)]
    a["/"] = page("start", old)
    a["/article"] = page(f"heron {prose(1, 200)}")
    a.fallback = redirect("/article", 301)
    assert scrapy.crawl(seeds=a.url()).paths == ["/", "/article"]


def test_seeds_that_all_meet_a_wall_fail_the_crawl_with_the_reason(scrapy, a):
    blog(a, challenge)
    done = scrapy.crawl("-O", "out.json", seeds=",".join(map(a.url, POSTS[:5])), status=1)
    assert "just a moment" in done.log.lower()
    assert json.loads((scrapy.folder / "out.json").read_text()) == []
