"""Section numbers are those of RFC 9309."""

import pytest

from focused.net.robotstxt import MAX_BYTES, parse_robots, product_token, product_tokens


def allows(text, path):
    body = text if isinstance(text, bytes) else text.encode()
    return parse_robots(body, "focusedbot").allows(f"http://example.org{path}")


@pytest.mark.parametrize(
    ("rules", "closed", "opened"),
    [
        ("Disallow: /a", "/about", "/A"),
        ("Disallow: /*.gif$", "/x/y.gif", "/y.gif?big"),
        ("Disallow: /a$", "/a", "/ab"),
        ("Disallow: /ab*b$", "/abb", "/ab"),
        ("Disallow: *?print", "/a?print=1", "/print"),
        ("Disallow: /a\nAllow: /a/b\nDisallow: /a/b/c", "/a/b/c", "/a/b/d"),  # 2.2.2: the longest
        ("Disallow: /a\nAllow: /a\nDisallow: /b", "/b", "/a"),  # and of equals, Allow
        ("Disallow: /ツ", "/%E3%83%84", "/"),
        ("Disallow: /%62az", "/baz", "/bar"),
        ("Disallow: /a%2fb", "/a%2Fb", "/a/b"),
        ("Disallow: /star%2A", "/star*", "/stars"),  # 2.2.3
        ("Disallow: /", "/robots", "/robots.txt"),
        ("Disallow:\nDisallow: /a # and /b", "/a", "/b"),
        ("\n\nSitemap: /map\nnonsense\n  disallow : /a", "/a", "/map"),
    ],
)
def test_rules(rules, closed, opened):
    text = f"User-agent: *\n{rules}"
    assert (allows(text, closed), allows(text, opened)) == (False, True)


def test_the_crawlers_own_groups_are_joined_and_replace_the_general_one():
    text = (
        "Disallow: /stray\nUser-agent: *\nDisallow: /\n"
        "User-agent: other\nUser-agent: FocusedBot/2.0\nDisallow: /a\n"
        "User-agent: focusedbot-images\nDisallow: /c\nUser-agent: focusedbot\nDisallow: /b"
    )
    assert [allows(text, path) for path in ("/a", "/b", "/c", "/stray")] == [
        False,
        False,
        True,
        True,
    ]
    assert allows("User-agent: *\nDisallow: /\nUser-agent: focusedbot", "/a")
    assert product_token("FocusedBot/1.0 (+about)") == "focusedbot"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\r", "\r\n"])
def test_a_file_as_editors_save_it(encoding, line_end):
    assert not allows(f"User-agent: *{line_end}Disallow: /a".encode(encoding), "/a")


@pytest.mark.parametrize(
    ("value", "seconds"), [("2", 2), ("0.5", 0.5), ("soon", 0), ("nan", 0), ("-3", 0)]
)
def test_crawl_delay(value, seconds):
    text = f"User-agent: other\nCrawl-delay: 9\nUser-agent: *\nCrawl-delay: {value}\nDisallow: /a"
    assert parse_robots(text.encode(), "focusedbot").crawl_delay == seconds


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        ("User-agent: *\nCrawl-delay: 1\n\nUser-agent: other\nCrawl-delay: 600", 1),
        ("User-agent: focusedbot\nCrawl-delay: 1\nUser-agent: *\nCrawl-delay: 600", 1),
        ("User-agent: *\nRequest-rate: 1/5\nUser-agent: other\nCrawl-delay: 600", 0),
        ("User-agent: *\nUser-agent: other\nDisallow: /a\nCrawl-delay: 7", 7),
    ],
)
def test_a_crawl_delay_is_for_the_agents_right_above_it(text, seconds):
    assert parse_robots(text.encode(), "focusedbot").crawl_delay == seconds


def test_a_crawl_delay_does_not_end_a_group_of_rules():
    assert not allows("User-agent: *\nCrawl-delay: 1\nUser-agent: other\nDisallow: /a", "/a")


@pytest.mark.parametrize(
    "agent",
    [
        "MyBot/1.0",
        "mybot (ann@a.test; a web crawler)",
        "Mozilla/5.0 (compatible; mybot/1.0; +https://a.test/about/us)",
        "Mozilla/5.0 AppleWebKit/537.36 (KHTML, like Gecko) Chrome/120 Safari/537.36 MyBot",
    ],
)
def test_a_crawler_with_two_names_obeys_both(agent):
    assert product_tokens(agent) == ["mybot"]
    text = b"User-agent: focusedbot\nAllow: /\nDisallow: /a\nUser-agent: mybot\nDisallow: /b"
    robots = parse_robots(text, "focusedbot", "mybot")
    assert [robots.allows(f"http://a.test/{path}") for path in "abc"] == [False, False, True]


def test_a_line_that_the_size_limit_cuts_is_not_read():
    start = "User-agent: *\nDisallow: /\n#"
    text = f"{start}{'x' * (MAX_BYTES - len(start) - len('_Allow: /'))}\nAllow: /public"
    assert not allows(text, "/private")


def test_many_wildcards_do_not_backtrack():
    assert allows("User-agent: *\nDisallow: /" + "*a" * 200 + "b", "/" + "a" * 4000)
