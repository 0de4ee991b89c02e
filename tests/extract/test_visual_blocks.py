from focused.extract import read_page
from focused.extract.visual_blocks import LOOK

BLURB = "A grey heron has come back to the marsh after ten years, and wardens hope for more."


def box(x, y, width, height, content, size=16):
    return f'<span {LOOK}="{x} {y} {width} {height} {size} 400 block white">{content}</span>'


def read(html):
    page = f'<body {LOOK}="0 0 900 900 16 400 block white">{html}'
    return read_page(page.encode(), "http://a.test/birds", "text/html")


def test_runs_of_like_blocks_are_a_menu_and_teasers():
    menu = "".join(box(n * 90, 0, 90, 20, f'<a href="/m{n}">Menu {n}</a>') for n in range(3))
    titles = [
        box(0, 0, 600, 30, f'<a href="/t{n}">The heron returns {n}</a>', 24) for n in range(3)
    ]
    teasers = "".join(
        box(0, 50 + n * 99, 600, 99, title + box(0, 0, 600, 60, BLURB), 24)
        for n, title in enumerate(titles)
    )
    document = read(menu + teasers)
    assert document.kind == "listing" and "Menu" not in document.text
    assert document.h2 == [f"The heron returns {n}" for n in range(3)]
    menu_links, teaser_links = document.links[:3], document.links[3:]
    assert [link.in_content for link in document.links] == [False] * 3 + [True] * 3
    groups = [{link.group for link in links} for links in (menu_links, teaser_links)]
    assert [len(each) for each in groups] == [1, 1] and groups[0] != groups[1]


def test_looks_that_a_page_made_up_do_no_harm():
    assert read(f'<div {LOOK}="1 2 x">one</div><div {LOOK}>two</div>').text == "one\ntwo"
