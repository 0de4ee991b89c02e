"""Where a search service may be, and what it is asked."""

import re
from dataclasses import dataclass
from enum import StrEnum
from urllib.parse import parse_qsl, urlencode, urlsplit

from focused.errors import WrongCall, did_you_mean
from focused.net.urls import origin_of

MOST_RESULTS = 20
MOST_SEARCHES = 6

_LONGEST_TEXT = 300  # Wikipedia's search refuses more
_WIKI_PAGE = re.compile(r"(.*?)/(?:index\.php|wiki|w)(?:/|$)")
_OPERATORS = "!:<~-+*?"  # in front of a word, these tell a service to do something else


class Service(StrEnum):
    MEDIAWIKI = "MediaWiki"
    SEARXNG = "SearXNG"

    @classmethod
    def named(cls, name: str) -> "Service":
        services = {service.lower(): service for service in cls}
        if name.lower() not in services:
            raise WrongCall(
                f"unknown FOCUSED_SEARCH_SERVICE {name!r}; {did_you_mean(name, services)}"
            )
        return services[name.lower()]


@dataclass(frozen=True)
class Endpoint:
    service: Service
    url: str
    own_query: str = ""
    """Parameters that the user wrote into the address, such as `engines=` or `srnamespace=`."""

    def __str__(self) -> str:
        return f"{self.service} at {self.url}"

    def search_url(self, text: str, language: str) -> str:
        if self.service is Service.SEARXNG:
            usual = {"language": language}
            fixed = {"q": text, "format": "json"}
        else:
            # Without srwhat, a wiki that searches in its own database looks only at titles.
            usual = {"srwhat": "text", "srlimit": str(MOST_RESULTS)}
            # Results are titles, and siteinfo says how the wiki makes URLs of them.
            fixed = {"action": "query", "list": "search", "srsearch": text, "meta": "siteinfo"}
            fixed |= {"format": "json", "formatversion": "2"}
        return f"{self.url}?{urlencode(usual | dict(parse_qsl(self.own_query)) | fixed)}"


def wikipedia(language: str) -> Endpoint:
    return Endpoint(Service.MEDIAWIKI, f"https://{language}.wikipedia.org/w/api.php")


def endpoints_at(url: str, service: Service | None = None) -> list[Endpoint]:
    """Return where the API may be, likeliest first, given any address of a service."""
    origin, (_, host, path, query, _) = origin_of(url), urlsplit(url)
    folder = path.rstrip("/")
    endpoints = []
    if (service := service or _service_shown_by(host, folder)) is not Service.MEDIAWIKI:
        api = folder if folder.endswith("/search") else f"{folder}/search"
        endpoints.append(Endpoint(Service.SEARXNG, origin + api, query))
    if service is not Service.SEARXNG:
        own_query = query if folder.endswith("/api.php") else ""
        endpoints += [Endpoint(Service.MEDIAWIKI, origin + api, own_query) for api in _apis(folder)]
    return endpoints


def search_texts(words: list[str], clauses: int = 0) -> list[str]:
    """Return what to search for, in turn. A wiki wants every word, so each try has fewer.

    The first `clauses` words are one from each clause of a query, and are worth a try as they are.
    """
    terms = [term for term in map(_term, words) if term]
    while len(" ".join(terms)) > _LONGEST_TEXT:
        terms.pop()
    sizes = {len(terms), min(clauses, len(terms)), (len(terms) + 1) // 2, min(2, len(terms))}
    texts = [" ".join(terms[:size]) for size in sorted(sizes - {0}, reverse=True)]
    return list(dict.fromkeys(texts + terms))[:MOST_SEARCHES]


def _service_shown_by(host: str, folder: str) -> Service | None:
    if folder.endswith("/api.php") or _WIKI_PAGE.match(folder):
        return Service.MEDIAWIKI
    if folder.endswith("/search") or "searx" in host + folder:
        return Service.SEARXNG
    return Service.MEDIAWIKI if "wiki" in host + folder else None


def _apis(folder: str) -> list[str]:
    """Return the paths at which a wiki with this page commonly has its API."""
    if folder.endswith("/api.php"):
        return [folder]
    if script := re.match(r"(.*?)/index\.php(?:/|$)", folder):
        return [f"{script[1]}/api.php"]
    if page := _WIKI_PAGE.match(folder):
        return [page[1] + api for api in ("/w/api.php", "/api.php", "/wiki/api.php")]
    return [f"{folder}/w/api.php", f"{folder}/api.php"]


def _term(word: str) -> str:
    word = word.lstrip(_OPERATORS)
    return f'"{word}"' if " " in word or ":" in word else word
