import pytest

from focused.errors import WrongCall
from focused.extract import ContentOptions, read_page
from focused.extract.markdown import markdown_of

URL = "http://a.test/news/roads"
LEAD = "The council will resurface the ring road next spring."
MORE = "Work starts in March, and drivers should expect delays at both bridges for ten weeks."
STORY = f"<h1>Roads</h1><p>{LEAD}</p><p>{MORE}</p>"
TEXT = f"Roads\n{LEAD}\n{MORE}"
FORM = "<form><label>Your heron comment</label><textarea></textarea><button>Send</button></form>"
REMARK = "I saw a heron by the bridge, and it stood there for an hour while the traffic went by."
BLURB = "A grey heron has come back to the marsh after ten years, and wardens hope for more."


def read(html, **options):
    html = f"<title>Roads | The Post</title>{html}"
    return read_page(html.encode(), URL, "text/html; charset=utf-8", ContentOptions(**options))


def each(template, count=3):
    return "".join(template.format(n=n, blurb=BLURB) for n in range(count))


TEASERS = [
    "<ul>" + each('<li><a href="/h{n}">The heron returns to marsh {n}</a></li>') + "</ul>",
    "<ul>" + each('<li><a href="/h{n}">The heron returns, part {n}</a> – {blurb}</li>') + "</ul>",
    each('<article><h3><a href="/h{n}">Herons {n}</a></h3><p>{blurb}</p></article>'),
    each('<div><a href="/h{n}">The heron returns to marsh {n}</a><p>{blurb}</p></div>', 6),
    each('<a href="/h{n}"><img src="x"><h4>Heron watch</h4><p>{blurb}</p></a>'),
    each('<h3><a href="/h{n}">The heron returns {n}</a></h3><p>{blurb}</p>'),
    each('<p><a href="/h{n}">The heron returns {n}</a>: {blurb}</p>'),
]


@pytest.mark.parametrize("teasers", TEASERS, ids=range(len(TEASERS)))
@pytest.mark.parametrize(
    "page",
    [
        "<main>{story}</main><div><h2>You may also like</h2>{teasers}</div>",
        "<main><article>{story}</article><section><h2>Lesetipps</h2>{teasers}</section></main>",
        "<main>{story}<div><h2>こちらもおすすめ</h2>{teasers}</div></main>",
        "<div>{story}</div><div><b>À lire aussi</b>{teasers}</div>",
    ],
    ids=range(4),
)
def test_teasers_after_a_story_give_links_but_no_text(page, teasers):
    document = read(page.format(story=STORY, teasers=teasers))
    assert (document.kind, document.text, document.h2) == ("content", TEXT, [])
    assert "http://a.test/h1" in [link.url for link in document.links]


def test_teasers_with_short_titles_are_known_by_their_heading():
    cards = each('<div><a href="http://b.test/{n}">Herons</a><p>{blurb}</p></div>')
    assert read(f"<main>{STORY}<div><h2>You may also like</h2>{cards}</div></main>").text == TEXT


@pytest.mark.parametrize(
    "comments",
    [
        f'<div id="comments"><h2>Comments</h2><p>{REMARK}</p>{FORM}</div>',
        f'<section id="comments"><ol><li><article><p>{REMARK}</article></ol>{FORM}</section>',
        f'<ol class="commentlist"><li><p>{REMARK}</ol><div id="respond"><h3>Reply</h3>{FORM}</div>',
        f'<div class="kommentare"><p>{REMARK}</p></div>{FORM}',
        f"<section><h2>Lukijoilta</h2><div><b>Aino</b><p>{REMARK}</p></div>{FORM}</section>",
        f"<div><h3>2 commentaires</h3><p>{REMARK}</p></div>",
        f'<div itemprop="comment"><p>{REMARK}</p></div>',
        f"<section><h2>Comments</h2><article><p>{REMARK}</article></section>",
        f"<h2>Kommentare</h2><div><p>{REMARK}</div>{FORM}",
    ],
    ids=range(9),
)
@pytest.mark.parametrize("page", ["<main>%s</main>%s", "<article>%s%s</article>"])
def test_comments_are_text_only_if_asked_for_and_their_form_never(page, comments):
    html = page % (STORY, comments)
    assert read(html).text == TEXT
    text = read(html, comments=True).text
    assert text.startswith(TEXT) and REMARK in text
    assert "Your heron" not in text and "Send" not in text


@pytest.mark.parametrize(
    "boilerplate",
    [
        '<div id="onetrust-consent-sdk">%s</div>', '<div class="cky-consent-container">%s</div>',
        '<div role="dialog">%s</div>', '<div id="CybotCookiebotDialog">%s</div>',
        '<div class="cookie-banner">%s</div>', "<dialog open>%s</dialog>",
        '<div aria-modal="true">%s</div>', '<div class="cc-window">%s</div>',
        '<div class="relatedPosts">%s</div>',
    ],
)  # fmt: skip
@pytest.mark.parametrize("length", [1, 12])
def test_notices_are_not_text_however_long(boilerplate, length):
    notice = "<p>We and our heron partners store cookies to measure how you use this site.</p>"
    assert read(boilerplate % (notice * length) + STORY).text == TEXT


@pytest.mark.parametrize(
    "count",
    [
        '<p><a href="#comments">{} comments</a></p>',
        "<p>By Ann · {} Kommentare</p>",
        '<p>Ann <span class="comment-count">{}</span></p>',
        '<p>Ann <a href="/news/roads#comments">{} hozzászólás</a></p>',
        "<div>Comments ({})</div>",
    ],
)
def test_a_comment_count_does_not_change_the_text(count):
    before, after = (read(f"<article>{STORY}{count.format(n)}</article>").text for n in (3, 14))
    assert before == after and before.startswith(TEXT)


@pytest.mark.parametrize(
    ("html", "text"),
    [
        (f"<aside><div>Menu</aside><article>{STORY}", TEXT),
        (f"<nav><a href='/'>Home</a><p>{MORE}", f"Home\n{MORE}"),
        ('<p><span style="display:none">(2019-05-04)</span>4 May', "4 May"),
        ('<h2>Why?</h2><div style="display:none">It fishes.</div>', "Why?\nIt fishes."),
        ("<button>Why?</button><div hidden>It fishes.</div>", "Why?\nIt fishes."),
        ("<nav><a href='/'>Home</a></nav>Closed today.<footer>Imprint</footer>", "Closed today."),
        ("<p>The post drew 40 comments</p>", "The post drew 40 comments"),
        ("<pre>x = 1 <span class='comment'># 1 egg</span></pre>", "x = 1 # 1 egg"),
    ],
)
def test_short_pages_keep_their_text(html, text):
    assert read(html).text == text


@pytest.mark.parametrize(
    "html",
    [
        f'<section id="syntax">{STORY}<section id="comments"><h2>Comments</h2><p>KEPT</section>',
        f'{STORY}<div class="section" id="cookies"><h2>Cookies</h2><p>KEPT</div>',
        f'<main>{STORY}<section id="navigation"><h2>Navigation</h2><p>KEPT</section></main>',
        f'{STORY}<div class="member-signature">void KEPT()</div>',
        '<h1>Roads</h1><div class="comment"><b>ann</b><p>Why?</div><div class="comment">KEPT</div>',
        "<h1>Roads</h1>"
        + each('<div class="post"><a href="/u/{n}">ann{n}</a><p>{blurb} KEPT</p></div>', 5)
        + FORM,
        f"<div><h1>Mug</h1><span>KEPT €9</span><form><button>Buy</button></form></div>"
        f"<div>{MORE * 9}</div>",
        f"<div><h1>Mug</h1><div><p>{MORE * 9}</div>"
        "<div><table><tr><td>KEPT<td>3 kg</table></div></div>",
        f'<div class="sidebar-grid"><div class="sidebar-left"><p>{MORE * 9} KEPT</div></div>',
        f'<form id="aspnetForm"><input name="q">{STORY}<p>KEPT</form>',
        f'<h1>Lunch</h1><p>{LEAD}<div class="menu"><h2>Soups</h2><p>KEPT, with bread. €6</div>',
        f'<h1>Why?</h1><div class="post">{MORE}</div><div><div class="post">KEPT</div>{FORM}</div>',
        f'<div itemtype="https://schema.org/QAPage">{STORY}<div class="comment">KEPT</div></div>',
        f'{STORY}<div id="block_1ad269af0d">KEPT</div>',
        f'<h1>Roads</h1><p>{MORE * 20}</p><div class="with-toc sidebar"><p>{MORE * 20} KEPT</div>',
    ],
    ids=range(15),
)
def test_manuals_forums_and_shops_keep_their_text(html):
    document = read(html)
    assert "KEPT" in document.text and document.kind == "content"


def post(number, heading="h2"):
    title = f'<{heading}><a href="/posts/{number}">The heron, part {number}</a></{heading}>'
    return f"{title}<p>4 May</p><p>{BLURB * 12}</p><h3>Nests</h3><p>{MORE}</p>"


@pytest.mark.parametrize(
    "html",
    [
        f"<h1>Schlagwort: Reiher</h1><article>{post(1)}</article>",
        f"<h1>Tag: herons</h1><p>{LEAD}</p><article>{post(1, 'h1')}</article>",
        f"<h1>Herons</h1><div>{post(1)}</div>",
        f"<h1>タグ</h1>{post(1)}{post(2)}",
        f"<div><header><h2><a href='/p'>Herons again</a></h2></header><p>{BLURB}</p></div>",
        "<h1>Contents</h1><p>Start here.</p>" + each('<li><a href="/{n}">Chapter {n}</a>', 12),
        "<h1>2020</h1>" + each('<li>2020-05-04 <a href="/{n}">The heron returns {n}</a>'),
        "<h1>Birds</h1>" + each('<div><h2>Herons</h2><p>{blurb}</p><a href="/{n}">Mehr</a></div>'),
        "<h1>Birds</h1>"
        + each('<article><h2>Herons</h2><p>{blurb}</p><a href="/{n}"></a></article>'),
        *(f"<h1>Search results</h1>{teasers}" for teasers in TEASERS),
    ],
    ids=range(9 + len(TEASERS)),
)
def test_a_listing_keeps_its_teasers(html):
    document = read(html)
    assert document.kind == "listing"
    assert all(link.in_content and link.anchor[:5] in document.text for link in document.links)


@pytest.mark.parametrize(
    "html",
    [
        f'<article><h1><a href="{URL}">Roads</a></h1><p>{MORE}</p></article>',
        f'<link rel="canonical" href="/r"><h2><a href="/r/">Roads</a></h2><p>{MORE}</p>',
        f'<h1><a href="/">The Post</a></h1><h2>Roads</h2><p>{MORE}</p>',
        "<h1>Heron</h1><p>" + each('A <a href="/{n}">long-legged wading bird</a>, ', 30),
        "<h1>Class Heron</h1>"
        + each('<h3><a href="#m{n}">fly{n}</a></h3><pre><a href="/T">Type</a> fly()</pre>', 20),
        "<h1>Ten binoculars</h1>"
        + each('<h2><a href="http://shop.test/{n}">Binoculars {n}</a></h2><p>{blurb}</p>', 10),
        "<p>Herons fish.</p><ul>" + each('<li><a href="/{n}">more</a>', 40),
        "<h1>Steps</h1>" + each('<li><h2>Step</h2><p>{blurb}</p><a href="/{n}"><img src=i></a>'),
        f'<article><h2>Roads</h2><p>{MORE}</p><a class=icon href="http://x.test/"></a></article>',
    ],
    ids=range(9),
)
def test_many_links_do_not_make_a_listing(html):
    assert read(html).kind == "content"


@pytest.mark.parametrize("selector", [".mine", "aside span", "#absent, aside"])
def test_a_selector_decides_where_it_matches(selector):
    html = f'<main>{STORY}</main><aside><span class="mine">Only <b>this</b></span></aside>'
    assert read(html, selector=selector).text == "Only this"
    assert read(STORY, selector=selector).text == TEXT
    page = {"url": URL, "content_type": "text/html"}
    assert markdown_of(page, html.encode(), "", ContentOptions(selector)) == "Only **this**"


def test_a_bad_selector_is_refused():
    with pytest.raises(WrongCall, match="not a CSS selector"):
        ContentOptions("div >> [")
