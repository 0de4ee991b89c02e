"""Run a spider in this process, and raise what went wrong."""

import gc
import logging
import sys
from collections.abc import Mapping
from typing import Any

from scrapy import Spider
from scrapy.crawler import AsyncCrawlerProcess, Crawler
from scrapy.settings import Settings, default_settings

from focused import settings as project_settings
from focused.console import quieten_scrapy, wants_scrapys_log
from focused.engine.run import Run
from focused.errors import WrongCall, did_you_mean
from focused.job.options import ARGUMENTS
from focused.spiders.focused import FocusedSpider

_OPEN_FILES = 10_000
_THREAD_SECONDS = 0.0005
"""While a thread reads a large page, the reactor waits this long after each call to the system."""


def run_spider(settings: Settings, spider: type[Spider], arguments: Mapping[str, Any]) -> Crawler:
    """Return when the crawl has ended. Twisted's reactor can run only once in a process."""
    check_settings(settings, issubclass(spider, FocusedSpider))
    if not wants_scrapys_log(settings):
        quieten_scrapy()
    _allow_many_connections()
    try:
        process = AsyncCrawlerProcess(settings)
    except OSError as error:
        raise WrongCall(f"cannot write the log: {error}") from None
    _collect_garbage_less_often()
    sys.setswitchinterval(_THREAD_SECONDS)
    crawler = process.create_crawler(spider)
    crawl = process.crawl(crawler, **arguments)
    process.start()

    if run := Run.if_any(crawler):
        run.console.clear()
        run.close()  # a second Ctrl-C leaves this undone
    if crawl.done() and not crawl.cancelled() and (failure := crawl.exception()):
        raise failure
    if run and run.error:
        raise run.error
    return crawler


def _collect_garbage_less_often() -> None:
    """At Python's usual pace, the collector would go through the crawl's caches again and again."""
    gc.freeze()
    gc.set_threshold(20_000, 10, 10)


def _allow_many_connections() -> None:
    """Each host that was asked lately holds a socket, and macOS starts with room for 256."""
    if sys.platform != "win32":
        import resource

        allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= allowed < _OPEN_FILES:
            wanted = _OPEN_FILES if most < 0 else min(most, _OPEN_FILES)
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, most))


def check_settings(settings: Settings, is_focused_spider: bool) -> None:
    """Refuse a setting that is misspelt or of the wrong kind, before Scrapy trips over it."""
    own = [name for name in vars(project_settings) if name.startswith("FOCUSED_")]
    if not is_focused_spider:  # another spider may take its arguments from settings
        own += [f"FOCUSED_{name.upper()}" for name in ARGUMENTS]
    for name in map(str, settings):
        if (settings.getpriority(name) or 0) < 40:
            continue
        if name.startswith("FOCUSED_") and name not in own:
            raise WrongCall(f"unknown setting {name}; {did_you_mean(name, own)}")
        _check_kind(settings, name)
    level = settings["LOG_LEVEL"]
    if isinstance(level, str):
        levels = logging.getLevelNamesMapping()
        if level.upper() not in levels:
            raise WrongCall(f"unknown log level {level!r}; {did_you_mean(level, levels)}")
        settings.set("LOG_LEVEL", level.upper(), settings.getpriority("LOG_LEVEL") or 0)
    if (settings["HTTPAUTH_USER"] or settings["HTTPAUTH_PASS"]) and not settings["HTTPAUTH_DOMAIN"]:
        raise WrongCall("HTTPAUTH_USER would go to every host; use FOCUSED_CREDENTIALS instead")
    if settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN") < 1:
        raise WrongCall("the setting CONCURRENT_REQUESTS_PER_DOMAIN must be 1 or more")


def _check_kind(settings: Settings, name: str) -> None:
    default = vars(project_settings).get(name, vars(default_settings).get(name))
    is_flag = isinstance(default, bool)
    if not isinstance(default, int | float):
        return
    try:
        if is_flag:
            settings.getbool(name)
        elif not 0 <= settings.getfloat(name) < float("inf") and "PRIORITY" not in name:
            raise ValueError
        elif isinstance(default, int) and "TIMEOUT" not in name and "JITTER" not in name:
            settings.getint(name)
    except (ValueError, TypeError):
        kind = "true or false" if is_flag else "a number, 0 or more"
        raise WrongCall(f"the setting {name}={settings[name]!r} must be {kind}") from None
