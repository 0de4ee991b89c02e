"""A search service's reply, read by its shape: MediaWiki's or SearXNG's."""

import json
import re
from typing import Any
from urllib.parse import quote, urlsplit

from focused.net.urls import resolve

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
