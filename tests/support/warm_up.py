"""What many commands would load, for the process from which the tests' commands are forked."""

import gc
from contextlib import suppress
from functools import cache
from importlib import import_module
from pkgutil import walk_packages

from scrapy import cmdline, commands
from scrapy.settings import Settings

import focused
from focused.extract import read_page
from focused.results.views import environment
from focused.scorers import Topic
from focused.strategies import strategy_class
from focused.strategies.single_page import rate_links
from focused.text.background import background_of
from tests.support.word_lists import keep_word_lists

_SELDOM_USED = ("focused.mcp", "focused.nlp", "focused.rendering")


def _modules():
    yield from ("scrapy.shell", "scrapy.logformatter", "protego", "warcio", "xlsxwriter")
    for package in (focused, commands):
        found = walk_packages(package.__path__, f"{package.__name__}.")
        yield from (each.name for each in found if not each.name.startswith(_SELDOM_USED))
    settings = Settings()
    settings.setmodule("focused.settings")
    for kind in ("DOWNLOADER_MIDDLEWARES", "SPIDER_MIDDLEWARES", "EXTENSIONS"):
        yield from (path.rpartition(".")[0] for path in settings.getwithbase(kind))


for _module in _modules():
    with suppress(ImportError):  # of an extra
        import_module(_module)

# Scrapy looks through every installed package for commands.
cmdline.entry_points = cache(cmdline.entry_points)
cmdline.entry_points(group="scrapy.commands")

keep_word_lists()
_topic = Topic("heron")
_page = _topic.assess(read_page(b'<p>A heron is on <a href="/nest">its nest</a>', "http://a.test/"))
rate_links(strategy_class("learned")(_topic), _page)
_topic.embedder.embed_topic("heron")
for _language in ("id", "jv", "cy", "en"):  # made-up words pass for any of these
    background_of(_topic.analyzer, _language)
environment().get_template("report.html")
gc.freeze()
