"""robots.txt, by RFC 9309.

Protego, which Scrapy uses, departs from the RFC in ways that let a request through: it takes a
group for any part of the crawler's name, and reads `Allow: /a/index.html` as allowing `/a/`.
"""

import math
import re
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import quote

from focused.net.urls import normalise_escapes, path_of

MAX_BYTES = 512 * 1024
"""Only so much is read. Section 2.5 asks for at least 500 KiB."""

_PRINTABLE = bytes(range(0x21, 0x7F)).translate(None, b'"<>')
_PRODUCT_TOKEN = re.compile(r"\*|[a-z_-]+")
_MISSPELT = dict.fromkeys(("dissallow", "disalow", "dissalow", "diasllow"), "disallow")


@dataclass(frozen=True, slots=True)
class _Rule:
    length: int
    allows: bool
    parts: tuple[str, ...]
    """What stands between the wildcards."""
    is_anchored: bool

    @classmethod
    def of(cls, pattern: bytes, allows: bool) -> "_Rule":
        text = normalise_escapes(quote(pattern, _PRINTABLE))
        if not text.startswith(("/", "*")):
            text = "/" + text
        parts = tuple(map(_literal, text.removesuffix("$").split("*")))
        return cls(len(text), allows, parts, text.endswith("$"))

    def matches(self, path: str) -> bool:
        # Taking each part at its first place is exact, and cannot backtrack as a regex would.
        first, *rest = self.parts
        if not path.startswith(first):
            return False
        position = len(first)
        last = rest.pop() if rest and self.is_anchored else None
        for part in rest:
            if (found := path.find(part, position)) < 0:
                return False
            position = found + len(part)
        if last is not None:
            return path.endswith(last) and len(path) - len(last) >= position
        return not self.is_anchored or position == len(path)


@dataclass
class Robots:
    """The rules that one robots.txt has for one crawler."""

    rules: list[_Rule] = field(default_factory=list)
    crawl_delay: float = 0.0
    sitemaps: list[str] = field(default_factory=list)

    def allows(self, url: str) -> bool:
        path = _literal(normalise_escapes(path_of(url)))
        verdicts = (rule.allows for rule in self.rules if rule.matches(path))
        return path == "/robots.txt" or next(verdicts, True)


def product_token(user_agent: str) -> str:
    """Return the name by which robots.txt addresses a crawler: `focusedbot` of `FocusedBot/1.0`."""
    token = _PRODUCT_TOKEN.match(user_agent.strip().lower())
    return token[0] if token else ""


def parse_robots(body: bytes, token: str) -> Robots:
    if len(body) > MAX_BYTES:  # half a line could allow more than the whole of it
        body = re.sub(rb"[\r\n][^\r\n]*\Z", b"", body[:MAX_BYTES])
    if body.startswith((b"\xff\xfe", b"\xfe\xff")):
        body = body.decode("utf-16", "replace").encode()
    groups: dict[str, Robots] = {}
    current: list[Robots] = []
    sitemaps = []
    is_naming_agents = False
    for line in body.removeprefix(b"\xef\xbb\xbf").splitlines():
        key, _, value = (part.strip() for part in line.partition(b"#")[0].partition(b":"))
        name = key.decode(errors="replace").lower()
        name = _MISSPELT.get(name, name)
        if name in ("user-agent", "useragent", "user agent"):
            current = current if is_naming_agents else []
            is_naming_agents = True
            if (agent := product_token(value.decode(errors="replace"))) in ("*", token):
                group = groups.setdefault(agent, Robots())
                current += [] if any(group is other for other in current) else [group]
        elif name in ("allow", "disallow"):
            is_naming_agents = False
            for group in current if value else ():
                group.rules.append(_Rule.of(value, allows=name == "allow"))
        elif name == "crawl-delay":  # not in the RFC, so it must not end a group's names (2.2.4)
            with suppress(ValueError):
                seconds = float(value.replace(b",", b".").removesuffix(b"s"))
                for group in current if not math.isnan(seconds) else ():
                    group.crawl_delay = max(group.crawl_delay, seconds)
        elif name == "sitemap":
            sitemaps.append(value.decode(errors="replace"))

    robots = groups.get(token) or groups.get("*") or Robots()
    # The longest match decides, and of two that are as long, the one that allows (2.2.2).
    robots.rules.sort(key=lambda rule: (rule.length, rule.allows), reverse=True)
    robots.sitemaps = sitemaps
    return robots


def _literal(text: str) -> str:
    """A rule can name a real `*` or `$` only by its escape (2.2.3)."""
    return text.replace("*", "%2A").replace("$", "%24")
