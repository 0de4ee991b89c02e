"""URLs: resolved as a browser does it, and normalised to tell when two are the same page."""

import re
from collections.abc import Callable, Collection
from functools import lru_cache, partial
from hashlib import blake2b
from string import ascii_letters, digits
from urllib.parse import quote

import can_ada

_WEB_SCHEMES = ("http://", "https://")
_FROM_THE_ROOT = ("/", *_WEB_SCHEMES)
_REMEMBERED_LENGTH = 500
_OTHER_SCHEME = re.compile(r"\s*(?!https?:)[a-z][a-z0-9+.-]*:", re.IGNORECASE)
_UNRESERVED = frozenset(ascii_letters + digits + "-._~")
_ESCAPE_OR_UNSAFE = re.compile(r"%[0-9a-fA-F]{2}|[%|^`{}\[\]\\']")
_PATH_SESSION = re.compile(r";(?:jsessionid|phpsessid|sessionid)=[^/;]*|/\(S\(\w{24}\)\)", re.I)
_NOISE_PARAMETER = re.compile(
    r"""(?: utm_\w+ | (?:g|d|fb|ms|y|tw|tt)clid | msclkid | [gw]braid | igshid | srsltid
          | mc_[ce]id | _ga | _gl | _hsenc | _hsmi | mkt_tok | (?:pk|mtm)_(?:campaign|source|medium)
          | cfid | cftoken | jsessionid | phpsessid | aspsessionid\w* | oscsid | zenid
        ) (?: = | $ )
      # These names also select content (a story, a talk), so the value must be a token.
      | (?: sid | sessid | session_?id ) = (?=.*[a-z]) (?=.*\d) [\w-]{16,} $""",
    re.IGNORECASE | re.VERBOSE,
)


def resolve(href: str, base: str = "") -> str | None:
    """Return the http(s) URL that a browser would open, less fragment and password, or None."""
    return _resolve_again(href, base) if len(href) <= _REMEMBERED_LENGTH else _resolve(href, base)


def _resolve(href: str, base: str) -> str | None:
    try:
        url = can_ada.parse(base) + href if base else can_ada.parse(href)
    except (ValueError, TypeError):
        return None
    if url.has_credentials():
        url.username = url.password = ""
    absolute: str = url.href
    return absolute.partition("#")[0] if absolute.startswith(_WEB_SCHEMES) else None


def resolver(base: str) -> Callable[[str], str | None]:
    """Return `resolve` for one page. Its menu's links were most likely resolved for another."""
    if not base.startswith(_WEB_SCHEMES):
        return partial(resolve, base=base)
    root, folder = f"{origin_of(base)}/", base.partition("?")[0].rpartition("/")[0] + "/"

    def resolve_link(href: str) -> str | None:
        if href.startswith(_FROM_THE_ROOT):
            return _resolve_again(href, root)
        is_path = ":" not in href and (href[:1].isalnum() or href.startswith("."))
        return _resolve_again(href, folder) if is_path else _resolve(href, base)

    return resolve_link


_resolve_again = lru_cache(maxsize=20_000)(_resolve)


def has_other_scheme(href: str) -> bool:
    """Tell a `mailto:` or `file:` link, which is merely not for us, from a malformed one."""
    return _OTHER_SCHEME.match(href) is not None


def encode_query(href: str, encoding: str) -> str:
    """Escape a link's query in its page's legacy encoding, which is what the server expects."""
    path, mark, query = href.partition("?")
    printable = "".join(map(chr, range(0x21, 0x7F)))
    return path + mark + quote(query, printable, encoding, "xmlcharrefreplace")


def origin_of(url: str) -> str:
    """Return the scheme, host and port of a resolved URL."""
    return url[: url.index("/", len("https://"))]


def path_of(url: str) -> str:
    """Return the path and query of a resolved URL."""
    return url[url.index("/", len("https://")) :]


def host_of(url: str) -> str:
    """Return the host name of a resolved URL, without port, brackets or final dot."""
    authority = url.split("/", 3)[2]
    if authority.startswith("["):
        return authority[1:].partition("]")[0]
    return authority.partition(":")[0].removesuffix(".")


def is_within(host: str, domains: Collection[str]) -> bool:
    """Whether a host is one of the domains, or a subdomain of one."""
    while host:
        if host in domains:
            return True
        host = host.partition(".")[2]
    return False


def normalise_escapes(text: str) -> str:
    """Give each character one spelling: `%7e` is `~`, and `%2f` is `%2F` (RFC 3986, 6.2.2)."""
    return _ESCAPE_OR_UNSAFE.sub(_one_spelling, text)


def _one_spelling(match: re.Match[str]) -> str:
    found = match[0]
    if len(found) == 1:
        return f"%{ord(found):02X}"
    character = chr(int(found[1:], 16))
    return character if character in _UNRESERVED else found.upper()


def normalise(url: str) -> str:
    """Return the form that all spellings of a resolved URL share. It is compared, not fetched."""
    path, _, query = normalise_escapes(path_of(url)).partition("?")
    origin = re.sub(r"\.(?=(:\d+)?$)", "", origin_of(url))
    page = origin + (_PATH_SESSION.sub("", path) or "/")
    if not query:
        return page
    pairs = query.replace("+", "%20").split("&")
    kept = [pair for pair in pairs if pair and not _NOISE_PARAMETER.match(pair)]
    # The sort is stable, as the order of one name's values may matter.
    kept.sort(key=lambda pair: pair.partition("=")[0])
    return f"{page}?{'&'.join(kept)}" if kept else page


def hash_of(text: str | bytes) -> int:
    """Return a signed 64-bit hash that is the same in every process and release."""
    data = text.encode(errors="replace") if isinstance(text, str) else text
    return int.from_bytes(blake2b(data, digest_size=8).digest(), signed=True)


@lru_cache(maxsize=50_000)
def key_of(url: str) -> int:
    """Return the key of a resolved URL in the closed dictionary."""
    return hash_of(normalise(url))
