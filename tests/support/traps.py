"""Crawler traps that carry the word `heron`. Each maps a URL to its page's HTML."""

import random
from itertools import count
from urllib.parse import parse_qsl, urlencode, urlsplit

from tests.support.web import page, prose

FILTERS = {
    name: [f"{name[:2]}{value}" for value in ("red", "big", "old", "wet")]
    for name in ("colour", "size", "age", "place", "season", "sex", "sort")
}
FARM_WORDS = "heron nest colony egret marsh wader reed fish grey wing beak pond"
MONTHS = "Januar Februar März April Mai Juni Juli August September Oktober November Dezember"


def teasers(seed, *, joined=False, words=12):
    """Ten of the same sixty."""
    chosen = random.Random(seed).sample(range(60), 10)
    texts = [f"heron {prose(('teaser', number), words)}" for number in chosen]
    return (" " if joined else "</p><p>").join(texts)


def filters(url, *, joined=False):
    parts = urlsplit(url)
    chosen = {name: value for name, value in parse_qsl(parts.query) if name in FILTERS}
    links = [
        (f"{parts.path}?{urlencode(chosen | {name: value})}", f"heron {value}")
        for name, values in FILTERS.items()
        for value in values
    ]
    heading = f"Herons: {' '.join(chosen.values())}"
    return page(f"{heading} {teasers(url, joined=joined)}", links, title=heading)


def path_filters(url, separator="/"):
    """`/shop/cored/sibig`, in any order."""
    path = urlsplit(url).path
    links = [
        (f"{path}{value}" if path.endswith("/") else f"{path}{separator}{value}", f"heron {value}")
        for name, values in FILTERS.items()
        if not any(value in path for value in values)
        for value in values
    ]
    return page(teasers(url), links, title="Herons")


def related(url):
    """Every URL is new, and no page is."""
    links = [(f"/related/{prose((url, number), 1)}", "more herons") for number in range(8)]
    return page(teasers(url), links, title=f"Herons like {url[-7:]}")


def paging(url):
    """Past its last page it shows that page again."""
    stem, _, number = url.rpartition("=")
    links = [(f"{stem}={int(number) + 1}", "more herons")]
    heading = f"Herons, page {number}"
    return page(f"{heading}</p><p>{teasers(min(int(number), 2))}", links, title=heading)


def empty_paging(url):
    stem, _, number = url.rpartition("=")
    links = [(f"{stem}={int(number) + 1}", "next")]
    return page(f"Page {number} of the heron posts has nothing to show.", links, title="Herons")


def calendar(url):
    """`/termine/2031/5`, with a page for each day."""
    year, month, *day = map(int, urlsplit(url).path.split("/")[2:])
    months = (divmod(12 * year + month - 1 + step, 12) for step in (1, -1))
    links = [(f"/termine/{year}/{month + 1}", "heron Termine") for year, month in months]
    links += [(f"/termine/{year}/{month}/{n}", f"heron {n}") for n in range(1, 29) if not day]
    heading = f"{' '.join(map(str, day))} {MONTHS.split()[month - 1]} {year}"
    return page(f"Im {heading} gibt es keine heron-Wanderung.", links, title=heading)


def sessions(form="/club/{page}?s={id}"):
    """Three pages, whose links get a new session id with each answer."""
    ids = (f"{random.Random(number).getrandbits(64):016x}" for number in count())
    names = ("home", "walks", "photos")

    def answer(url):
        name, session = next(name for name in names if name in url), next(ids)
        links = [(form.format(page=other, id=session), f"heron {other}") for other in names]
        return page(f"heron {prose(name)}", links, title=f"Heron {name}")

    return answer


def farm(url, origins, words=FARM_WORDS, length=120):
    chance = random.Random(url)

    def salad(length, separator=" "):
        return separator.join(chance.choices(words.split(), k=length))

    links = [(f"{chance.choice(origins)}/{salad(4, '-')}", f"heron {salad(2)}") for _ in range(10)]
    return page(f"heron {salad(length)}", links, title=f"heron {salad(3)}")


def error_page(url):
    """Its relative links lead to a new URL from each place."""
    links = [(f"{name}/", f"heron {name}") for name in ("help", "birds", "walks", "shop")]
    return page("No heron here: this page has flown. Try one of these.", links, title="Herons")
