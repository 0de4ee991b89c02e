"""Small webs, written as HTML by URL, for a strategy to walk."""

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
