"""MediaWiki's and SearXNG's search: where it may be, what it is asked, and what it answers."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import chain, islice, product
from typing import Any
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

from focused.errors import WrongCall, did_you_mean
from focused.net.urls import origin_of, resolve

MOST_RESULTS = 20
MOST_SEARCHES = 8

_MOST_WORDS = 10
_LONGEST_TEXT = 300  # Wikipedia's search refuses more
_WIKI_PAGE = re.compile(r"(.*?)/(?:index\.php|wiki|w)(?:/|$)")
_OPERATORS = "!:<~-+*?"  # in front of a word, these tell a service to do something else
_KEPT_IN_TITLES = ";@$!*(),/~:"  # as in the wiki's own links, so that a page has one URL
_LONGEST_MESSAGE = 200
# MediaWiki reports these under HTTP 200. The codes are the same in every language.
_BUSY = re.compile(r"busy|maxlag|ratelimited|backend-error|internal_api_error|try again", re.I)


class SearchFailed(Exception):
    """The service could not search. The message says why."""


class NoService(SearchFailed):
    """What answered is no search service, so the API may be at another path."""


class Busy(SearchFailed):
    """The service could search a little later."""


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


def found_urls(body: bytes, api_url: str) -> list[str]:
    """Return the results' URLs, best first."""
    try:
        reply = json.loads(body)
    except (ValueError, RecursionError):
        raise NoService("the reply is not JSON") from None
    reply = _mapping(reply)
    if error := reply.get("error") or reply.get("errors"):
        message = _message(error)
        raise Busy(message) if _BUSY.search(message) else SearchFailed(message)
    if "results" in reply:
        addresses = _searxng_addresses(reply)
    elif reply.keys() & {"query", "batchcomplete", "warnings"}:
        addresses = _mediawiki_addresses(reply, api_url)
    else:
        raise NoService("the reply is neither MediaWiki's nor SearXNG's")
    urls = (resolve(each, api_url) for each in addresses if each and isinstance(each, str))
    return list(dict.fromkeys(url for url in urls if url))


def _searxng_addresses(reply: dict[str, Any]) -> list[Any]:
    results = _records(reply["results"])
    if not results and (silent := reply.get("unresponsive_engines")):
        raise SearchFailed(f"its engines did not answer: {_message(silent)}")
    return [result.get("url") for result in results]


def _mediawiki_addresses(reply: dict[str, Any], api_url: str) -> list[Any]:
    query = _mapping(reply.get("query"))
    # A wiki with its search turned off says so in a warning, under HTTP 200.
    if not query.keys() & {"search", "pages"} and (warnings := reply.get("warnings")):
        raise SearchFailed(_message(warnings))
    pages = sorted(_records(query.get("pages")), key=_rank)
    pattern = _article_pattern(_mapping(query.get("general")), api_url)
    return [_address(hit, pattern) for hit in pages or _records(query.get("search"))]


def _rank(page: dict[str, Any]) -> int:
    return page["index"] if isinstance(page.get("index"), int) else 0


def _address(hit: dict[str, Any], pattern: str) -> Any:
    if url := hit.get("fullurl") or hit.get("canonicalurl") or hit.get("url"):
        return url
    if not isinstance(title := hit.get("title"), str):
        return None
    return pattern.replace("$1", quote(title.replace(" ", "_"), _KEPT_IN_TITLES, errors="replace"))


def _article_pattern(site: dict[str, Any], api_url: str) -> str:
    """Return a page's address, with `$1` for its title. It may be relative to the API."""
    if isinstance(path := site.get("articlepath"), str):
        return f"{site.get('server') or ''}{path}" if path.startswith("/") else path
    has_short_urls = urlsplit(api_url).path.endswith("/w/api.php")
    return "../wiki/$1" if has_short_urls else "index.php?title=$1"


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _records(value: Any) -> list[dict[str, Any]]:
    """Format version 1 keys pages by their ids, and version 2 lists them."""
    records = value if isinstance(value, list) else _mapping(value).values()
    return [record for record in records if isinstance(record, dict)]


def _message(value: Any, depth: int = 3) -> str:
    """Return the text of an error or a warning, in whichever format it came."""
    if isinstance(value, dict):
        has_summary = "info" in value  # the rest is a pointer to the API's manual
        value = [value.get("code"), value["info"]] if has_summary else [*value.values()]
    if isinstance(value, list) and depth:
        value = ", ".join(_message(part, depth - 1) for part in value if part)
    return " ".join(str(value).split())[:_LONGEST_MESSAGE]
