"""Where a search service may be, and what it is asked."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import chain, islice, product
from urllib.parse import parse_qsl, urlencode, urlsplit

from focused.errors import WrongCall, did_you_mean
from focused.net.urls import origin_of

MOST_RESULTS = 20
MOST_SEARCHES = 8

_MOST_WORDS = 10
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


def full_searches(clauses: Sequence[Sequence[str]]) -> list[str]:
    """Return searches with one word from each clause, those of the first alternatives first.

    A wiki wants every word of a search, and knows no parentheses.
    """
    terms = [terms for clause in clauses[:_MOST_WORDS] if (terms := _terms(clause))]
    longest = min(max(map(len, terms), default=0), MOST_SEARCHES)
    # Each alternative has a turn before any of them has a second one.
    in_step = ([each[place % len(each)] for each in terms] for place in range(longest))
    return _texts(chain(in_step, islice(product(*terms), MOST_SEARCHES)))


def shorter_searches(words: Sequence[str]) -> list[str]:
    """Return searches with ever fewer of the words, which come strongest first, down to two."""
    terms = _terms(words)
    sizes = (len(terms), (len(terms) + 1) // 2, 3, 2)
    return _texts(terms[:size] for size in sorted(sizes, reverse=True) if size > 1)


def single_searches(words: Sequence[str]) -> list[str]:
    return _texts([term] for term in _terms(words))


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


def _terms(words: Sequence[str]) -> list[str]:
    plain = (word.lstrip(_OPERATORS) for word in words)
    return [f'"{word}"' if " " in word or ":" in word else word for word in plain if word]


def _texts(searches: Iterable[Sequence[str]]) -> list[str]:
    texts = []
    for terms in map(list, searches):
        while len(" ".join(terms)) > _LONGEST_TEXT:
            terms.pop()
        texts.append(" ".join(terms))
    return [text for text in dict.fromkeys(texts) if text][:MOST_SEARCHES]
