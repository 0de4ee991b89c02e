"""The crawl's arguments: which there are, and what their strings mean."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass

from focused.errors import WrongCall, did_you_mean
from focused.extract import ContentOptions
from focused.frontier.budget import Limits
from focused.inputs.topic_arguments import TOPIC_ARGUMENTS
from focused.net.urls import host_of, resolve
from focused.store import Record

LIMIT_ARGUMENTS = (
    "max_pages",
    "max_pages_per_host",
    "max_depth",
    "max_time",
    "patience",
    "coverage",
)
STATING_ARGUMENTS = ("query", "about", "examples")
"""Any of these states a topic."""
RUN_ARGUMENTS = (
    "change_topic",
    "watch",
    "revisit",
)
"""These hold for one run, and a job does not remember them."""
ARGUMENTS = (
    *TOPIC_ARGUMENTS,
    *LIMIT_ARGUMENTS,
    *RUN_ARGUMENTS,
    *("seeds", "strategy", "allowed_domains", "include", "exclude", "nofollow", "sitemaps"),
    *("min_score", "kinds", "content", "comments", "layout", "contact", "traps"),
)
KINDS = ("content", "listing")
DEFAULT_MAX_PAGES = 1000
EVERY_URL = re.compile("")

_SCRAPYD_ARGUMENTS = ("_job", "_version")
_SECONDS = {"": 1, "s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}
_DURATION = re.compile(r"(\d{1,12}(?:\.\d+)?)\s*([smhdw]?)")
_WHOLE_NUMBER = re.compile(r"[0-9]{1,15}|[0-9]{1,3}(?:[,_][0-9]{3}){1,4}")
_TRUTH = {"true": True, "yes": True, "on": True, "1": True}
_TRUTH |= {"false": False, "no": False, "off": False, "0": False, "": False}


def known_arguments(given: Mapping[str, object]) -> dict[str, str]:
    """Return the arguments as strings, as a command line gives them. Refuse an unknown name."""
    arguments = {}
    for name, value in given.items():
        if name in _SCRAPYD_ARGUMENTS or value is None:
            continue
        if name not in ARGUMENTS:
            if name.isupper():
                raise WrongCall(f"unknown argument {name!r}; a setting is given with -s, not -a")
            raise WrongCall(f"unknown argument {name!r}; {did_you_mean(name, ARGUMENTS)}")
        is_list = isinstance(value, list | tuple)
        arguments[name] = ",".join(map(str, value)) if is_list else str(value)  # type: ignore[call-overload]
    return arguments


@dataclass(frozen=True)
class Options:
    """What the arguments say, apart from the topic and the seeds."""

    limits: Limits
    strategy: str
    domains: frozenset[str]
    keeps_to_seeds: bool
    include: re.Pattern[str] | None
    exclude: re.Pattern[str] | None
    min_score: float | None
    """None for `auto`."""
    sitemaps: bool
    revisit: float | None
    changes_topic: bool
    watch: bool
    kinds: frozenset[str]
    content: ContentOptions
    layout: bool
    obeys_nofollow: bool | None
    """None if the user has not said."""
    not_traps: re.Pattern[str] | None
    """The URLs that are never taken for a trap's."""

    @classmethod
    def of(cls, arguments: Mapping[str, str]) -> "Options":
        given = {name: arguments.get(name, "").strip() for name in ARGUMENTS}
        domains = given["allowed_domains"].replace(",", " ").split()
        return cls(
            limits=Limits(
                max_pages=_count("max_pages", given["max_pages"] or str(DEFAULT_MAX_PAGES)),
                max_pages_per_host=_count("max_pages_per_host", given["max_pages_per_host"]),
                max_depth=_count("max_depth", given["max_depth"]),
                max_time=duration("max_time", given["max_time"]),
                patience=_count("patience", given["patience"]),
                coverage=_coverage(given["coverage"], given["strategy"]),
            ),
            strategy=given["strategy"] or "learned",
            domains=frozenset(_domain(each) for each in domains if each != "seeds"),
            keeps_to_seeds="seeds" in domains,
            include=_pattern("include", given["include"]),
            exclude=_pattern("exclude", given["exclude"]),
            min_score=min_score("min_score", given["min_score"] or "0"),
            watch=_truth("watch", given["watch"]),
            sitemaps=_truth("sitemaps", given["sitemaps"] or given["watch"]),
            revisit=duration("revisit", given["revisit"]),
            changes_topic=_truth("change_topic", given["change_topic"]),
            kinds=kinds("kinds", given["kinds"] or "content"),
            content=ContentOptions(given["content"], _truth("comments", given["comments"])),
            layout=_truth("layout", given["layout"]),
            obeys_nofollow=_obeys_nofollow(given["nofollow"]),
            not_traps=_not_traps(given["traps"]),
        )

    def exports(self, record: Record) -> bool:
        """Whether a page belongs in the crawl's feeds."""
        if record.hidden or record.mark == "yes":
            return not record.hidden
        return record.relevant if self.min_score is None else record.score >= self.min_score


def duration(name: str, value: str) -> float | None:
    if value.lower() in ("", "none", "never"):
        return None
    if match := _DURATION.fullmatch(value.lower()):
        return float(match[1]) * _SECONDS[match[2]]
    raise WrongCall(f"{name}={value!r} is not a time; write it like 90s, 30m, 2h or 7d")


def min_score(name: str, value: str) -> float | None:
    if value.lower() == "auto":
        return None
    try:
        score = float(value)
    except ValueError:
        score = math.nan
    if not 0 <= score <= 1:
        raise WrongCall(f"{name}={value!r} must be a number from 0 to 1, such as 0.5, or auto")
    return score


def kinds(name: str, value: str) -> frozenset[str]:
    named = frozenset(value.lower().replace(",", " ").split())
    for kind in sorted(named - {*KINDS}):
        raise WrongCall(f"{name}: unknown kind {kind!r}; {did_you_mean(kind, KINDS)}")
    return named or frozenset(KINDS[:1])


def _obeys_nofollow(value: str) -> bool | None:
    if value.lower() not in ("", "obey", "follow"):
        raise WrongCall(f"nofollow={value!r} must be obey or follow")
    return value.lower() == "obey" if value else None


def _not_traps(value: str) -> re.Pattern[str] | None:
    action, _, pattern = value.partition(":")
    if value.lower() in ("", "avoid"):
        return None
    if action.lower() != "ignore":
        raise WrongCall(f"traps={value!r} must be avoid, ignore or ignore:PATTERN")
    return _pattern("traps", pattern) or EVERY_URL


def _count(name: str, value: str) -> int | None:
    if value.lower() in ("", "none"):
        return None
    if not _WHOLE_NUMBER.fullmatch(value):
        raise WrongCall(f"{name}={value!r} must be a whole number, 0 or more")
    return int(re.sub("[,_]", "", value))


def _coverage(value: str, strategy: str) -> float | None:
    if value.lower() in ("", "none"):
        return None
    if not re.fullmatch(r"0?\.[0-9]{1,15}", value) or not float(value):
        raise WrongCall(f"coverage={value!r} must be a share above 0 and below 1, such as 0.9")
    if strategy != "rankmass":
        raise WrongCall("coverage needs -a strategy=rankmass; -a coverage=none lifts a job's")
    return float(value)


def _truth(name: str, value: str) -> bool:
    if value.lower() not in _TRUTH:
        raise WrongCall(f"{name}={value!r} must be true or false")
    return _TRUTH[value.lower()]


def _pattern(name: str, value: str) -> re.Pattern[str] | None:
    try:
        return re.compile(value) if value else None
    except (re.error, OverflowError, RecursionError) as error:
        raise WrongCall(f"{name}={value!r} is not a regular expression: {error}") from None


def _domain(value: str) -> str:
    name = value.removeprefix("*").removeprefix(".")
    url = resolve(name if "://" in name else f"http://{name}") or resolve(f"http://[{name}]")
    if url is None or not re.fullmatch(r"[\w.:-]+", host_of(url)):
        raise WrongCall(f"allowed_domains: {value!r} is not a host name")
    return host_of(url)
