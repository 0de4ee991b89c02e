"""The made-up sites that the first release crawled for the fixtures.

They are served as an HTTP proxy, so that their URLs hold no port.
"""

import random

from tests.support.web import Reply, page, prose, redirect, robots

BIRDS, MAZE = "http://birds.test", "http://maze.test"
STORIES = [f"{BIRDS}/story/{number}" for number in range(8)]


def proxy_settings(site):
    return {"http_proxy": site.origin, "no_proxy": ""}


def story(number, more=""):
    subject = "The grey heron builds its nest in a colony." if number % 2 else "Taxes are due."
    return f"""<html lang="en"><title>Story {number} | Birds</title>
        <nav><a href="/">Home</a></nav>
        <article><h1>Story {number}</h1><p>{subject} {prose(number, 60)}</p><p>{more}</p></article>
        <div class="share">Share this with your friends</div>
        <div id="comments"><h2>Comments</h2><p>What a fine story, thank you.</p></div>"""


def serve_birds(site):
    """Stories, one of them only in the sitemap, beside a redirect, a copy and two failures."""
    others = ["/moved", "/copy", "/missing", "/busy"]
    site[f"{BIRDS}/"] = page("Welcome to our pages about birds", [*others, *STORIES[:-2]], "Birds")
    site[f"{BIRDS}/robots.txt"] = robots(f"Sitemap: {BIRDS}/sitemap.xml")
    site[f"{BIRDS}/sitemap.xml"] = Reply(
        '<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">'
        f"<url><loc>{STORIES[-1]}</loc></url></urlset>",
        content_type="application/xml",
    )
    for number, url in enumerate(STORIES):
        site[url] = story(number)
    site[f"{BIRDS}/moved"], site[f"{BIRDS}/copy"] = redirect(STORIES[-2]), story(0)
    site[f"{BIRDS}/busy"] = Reply(status=403)


def serve_maze(site):
    """Thirty pages that link to each other at random, some by way of a redirect."""
    chance = random.Random(1)
    words = ["heron", "nest", "tax", "road", "rain"]
    for number in range(30):
        targets = chance.sample(range(30), 4)
        links = [(f"/{'go/' * (each % 7 == 3)}{each}", chance.choice(words)) for each in targets]
        text = f"{' '.join(chance.sample(words, 2))} {prose(number)}"
        site[f"{MAZE}/{number}"] = page(text, links)
        site[f"{MAZE}/go/{number}"] = redirect(f"/{number}")


def maze_arguments(strategy):
    return {"query": "heron nest", "seeds": f"{MAZE}/0,{MAZE}/1", "strategy": strategy}


def fetched(site):
    return [url for url in site.fetched if not url.endswith("/robots.txt")]
