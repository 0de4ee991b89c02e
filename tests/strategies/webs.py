"""Small webs, written as HTML by URL, for a strategy to walk."""

import random
from itertools import islice

from benchmarks.harvest.walk import Walk
from focused.extract import read_page
from focused.net.urls import key_of, resolve
from focused.scorers import Topic

HOME = "http://a.test/"


def page(text="", *links, title=""):
    """Each link is a URL and its anchor."""
    items = "".join(f'<li><a href="{url}">{anchor}</a></li>' for url, anchor in links)
    return (
        f"<html lang='en'><title>{title}</title><body><p>{text}</p><ul>{items}</ul></body></html>"
    )


def document(html, url=""):
    return read_page(html.encode(), url, "text/html; charset=utf-8")


def walk(strategy, web, seeds=("/",)):
    """A page that the web does not list is about nothing."""
    pages = {resolve(url, HOME): html for url, html in web.items()}

    def fetch(url):
        return strategy.topic.assess(document(pages.get(url, page("Tax forms are due.")), url))

    return Walk(strategy, fetch, [resolve(seed, HOME) for seed in seeds])


def take(walked, count=None):
    """Return the next URLs, those of the home host as paths."""
    return [each.document.url.removeprefix(HOME[:-1]) for each in islice(walked, count)]


def order(kind, web, query="heron", count=None):
    return take(walk(kind(Topic(query)), web), count)


def entry(walked, url):
    return walked.entries[key_of(resolve(url, HOME))]


BIRDS = "marsh reeds plumage wading colony fledgling estuary beak roost migration"
TAXES = "payroll invoice audit ledger deduction refund income receipt pension salary"


def prose(words, seed):
    return " ".join(random.Random(seed).choices(words.split(), k=30))


def heron_page(seed, *links):
    return page(f"The heron. {prose(BIRDS, seed)} heron", *links, title="Heron")


def tax_page(seed, *links):
    return page(prose(TAXES, seed), *links, title="Taxes")


def endless(host="", size=400):
    """Two interlinked subjects. Anchors give them away, but never by the query's word."""
    web = {f"{host}/": heron_page(0, (f"{host}/b0", "marsh"), (f"{host}/t0", "audit"))}
    for number in range(size):
        rng = random.Random(number)
        links = [(f"{host}/t{rng.randrange(size)}", rng.choice(TAXES.split())) for _ in range(4)]
        links += [(f"{host}/b{rng.randrange(size)}", rng.choice(BIRDS.split())) for _ in range(3)]
        web[f"{host}/b{number}"] = heron_page(number, *links)
        web[f"{host}/t{number}"] = tax_page(number, *links)
    return web
