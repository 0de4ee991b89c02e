"""The learned strategy's choice among hosts."""

import re

import pytest

from focused.net.urls import key_of
from focused.scorers import Topic
from focused.store import Entry
from focused.strategies.learned import Learned
from tests.strategies.webs import (
    TAXES,
    endless,
    heron_page,
    order,
    page,
    prose,
    take,
    tax_page,
    walk,
)

SUBJECTS = [*TAXES.split(), "tariffs", "operas", "solvents", "turbines", "sonnets", "herons"]


def citing(html, url, anchor="this"):
    return html.replace("</p>", f' <a href="{url}">{anchor}</a></p>', 1)


def listing(title, urls, further=""):
    """Cards whose titles say nothing of their subject."""
    cards = "".join(
        f'<article><h2><a href="{url}">From my notebook, part {n}</a></h2><p>Read on.</p></article>'
        for n, url in enumerate(urls)
    )
    pager = f'<nav><a rel=next href="{further}">Next</a></nav>' * bool(further)
    return f"<html lang=en><h1>{title}</h1>{cards}{pager}"


def crowded():
    """Return a site that never runs dry, and whose front page links to many hosts."""
    web = endless()
    friends = "".join(f'<a href="http://friend{n}.test/">friend</a>' for n in range(12))
    web["/"] = web["/"].replace("</body>", f"<footer>{friends}</footer></body>")
    return web


def test_it_prefers_the_host_with_the_better_record():
    hosts = "http://poor.test", "http://rich.test"
    links = [(f"{host}/{number}", "item") for number in range(30) for host in hosts]
    web = {"/": page("", *links)} | {url: heron_page(url) for url, _ in links if "rich" in url}
    assert sum("rich" in url for url in order(Learned, web, count=19)) >= 16


def test_it_tries_another_host_although_the_first_still_pays():
    other = "http://other.test/p"
    links = [(f"/p{number}", "heron") for number in range(200)]
    web = {"/": page("", *links, (other, "heron"))} | {url: heron_page(url) for url, _ in links}
    assert other in order(Learned, web, count=100)


def test_new_hosts_are_looked_at_but_get_a_bounded_share():
    web = endless()
    for number in range(400):
        strangers = "".join(f'<a href="http://s{number}-{n}.test/">site</a> ' for n in range(5))
        web[f"/b{number}"] = web[f"/b{number}"].replace("</ul>", f"</ul><p>{strangers}</p>")
    web["/"] = page("", ("/b0", "more"), ("http://first.test/", "site"))
    fetched = order(Learned, web, count=150)
    assert "http://first.test/" in fetched[:3]
    assert sum(url.startswith("http") for url in fetched) <= 15


def test_a_host_whose_anchors_promise_more_than_its_pages_hold_is_left():
    web = endless()
    for number in range(400):
        shop = f"http://shop.test/heron-nest-{number}"
        web[shop] = tax_page(number)
        web[f"/b{number}"] = web[f"/b{number}"].replace(
            "</p>", f'<a href="{shop}">heron</a></p>', 1
        )
    assert 1 <= sum("shop.test" in url for url in order(Learned, web, count=80)) <= 8


def test_a_poor_host_is_tried_at_its_section_for_the_topic():
    web, blog = endless(), "http://blog.test"
    names = [*TAXES.split(), "tariffs", "operas", "solvents", "turbines", "sonnets", "herons"]
    menu = [(f"{blog}/category/{name}/", name) for name in names]
    web["/b0"] = web["/b0"].replace("</p>", f'<a href="{blog}/heron">heron</a></p>', 1)
    web |= {f"{blog}/heron": tax_page(0, *menu)} | {url: page(name) for url, name in menu}
    fetched = order(Learned, web, count=110)
    assert [url for url in fetched if "/category/" in url] == [f"{blog}/category/herons/"]


def test_a_host_that_good_sites_cite_is_tried_and_left_if_it_does_not_pay():
    web, blogs = crowded(), [f"http://blog{n}.test" for n in range(4)]
    for blog in blogs:
        web |= endless(blog, 40)
        for n in range(40):
            web[f"{blog}/b{n}"] = citing(web[f"{blog}/b{n}"], f"http://known.test/{blog[7:12]}/{n}")
    for n in range(400):
        web[f"/b{n}"] = citing(web[f"/b{n}"], f"http://shop.test/{n}")
    walked = walk(Learned(Topic("heron")), web, ["/", *(f"{blog}/" for blog in blogs)])
    hosts = [url.split("/")[2] for url in take(walked, 90) if url.startswith("http")]
    assert hosts.count("known.test") > 0
    assert hosts.count("known.test") + hosts.count("shop.test") <= 6


def test_a_section_is_reached_through_the_index_of_a_host_that_had_a_find():
    web, blog = crowded(), "http://blog.test"
    posts = [f"{blog}/2020/notes-{n}/" for n in range(8)]
    menu = f'<nav><a href="{blog}/categories/">Categories</a></nav></body>'
    web[f"{blog}/find"] = heron_page(0).replace("</body>", menu)
    web[f"{blog}/categories/"] = page(
        "", *((f"{blog}/categories/{s}/", f"{s} ⁸") for s in SUBJECTS)
    )
    web[f"{blog}/categories/herons/"] = listing("Herons", posts)
    web |= {url: heron_page(url) for url in posts}
    walked = walk(Learned(Topic("heron")), web, ["/", f"{blog}/find"])
    assert {*posts} <= {*take(walked, 40)}


@pytest.mark.parametrize("has_news", [True, False])
def test_a_listing_is_paged_only_while_it_brings_new_items(has_news):
    web, section = crowded(), "http://blog.test/category/herons/"
    pages = [section, *(f"{section}page/{n}/" for n in range(2, 31))]
    for number, url in enumerate(pages):
        posts = [f"http://blog.test/notes-{number * has_news}-{n}/" for n in range(6)]
        web[url] = listing("Herons", posts, f"{section}page/{number + 2}/")
        web |= {post: heron_page(post) for post in posts}
    fetched = take(walk(Learned(Topic("heron")), web, ["/", section]), 100)
    assert (len({*fetched} & {*pages}) > 8) == has_news


@pytest.mark.parametrize(
    ("language", "filed_under", "is_relevant"),
    [("de", "herons", True), ("de", "operas", False), ("en", "herons", False)],
)
def test_a_sites_own_filing_decides_only_on_a_page_that_the_topic_cannot_read(
    language, filed_under, is_relevant
):
    web, blog = crowded(), "http://blog.test"
    german = "Am Ufer des Sees stehen die grauen Vögel und warten auf einen Fisch im Wasser"
    text = prose(german if language == "de" else TAXES, 0)
    menu = "".join(f'<a href="{blog}/category/{name}/">{name}</a>' for name in SUBJECTS)
    tag = f'<a rel=tag href="{blog}/category/{filed_under}/">{filed_under}</a>'
    web[f"{blog}/post"] = (
        f"<html lang={language}><nav>{menu}</nav><article><h1>Notiz</h1><p>{text}</p>"
        f"<footer>{tag}</footer></article>"
    )
    walked = walk(Learned(Topic("heron")), web)
    take(walked, 35)
    url = f"{blog}/post"
    walked.visit(Entry(key_of(url), url, "blog.test", 1), post := walked.fetch(url))
    assert post.relevant == is_relevant


@pytest.mark.parametrize(("every", "is_left"), [(1, True), (4, False)])
def test_a_site_is_put_off_only_if_it_says_noindex_throughout(every, is_left):
    web, blog = endless(), endless("http://blog.test")
    for number, (url, html) in enumerate(blog.items()):
        tag = '<meta name="robots" content="noindex,follow">' * (number // 2 % every == 0)
        web[url] = re.sub(r'(/b\d+">)\w+', r"\1heron", html).replace("<title>", f"{tag}<title>")
    fetched = take(walk(Learned(Topic("heron")), web, ["/", "http://blog.test/"]), 120)
    assert (sum("blog.test" in url for url in fetched) <= 15) == is_left
