"""Lets `scrapy shell`, `scrapy fetch` and spiders with no topic work in this project."""

from typing import Self

from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings, default_settings

from focused import settings as project_settings

_SETTINGS = ("SCHEDULER", "DUPEFILTER_CLASS", "REFERER_ENABLED")
_COMPONENT_LISTS = ("DOWNLOADER_MIDDLEWARES", "SPIDER_MIDDLEWARES", "EXTENSIONS")


class StockWithoutTopic:
    """An add-on. The crawler's components need a topic, so without one Scrapy's own serve."""

    def __init__(self, spider: object) -> None:
        self._spider = spider

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler.spider)

    def update_settings(self, settings: BaseSettings) -> None:
        if getattr(self._spider, "exports_stored_pages", False) or any(
            getattr(self._spider, name, None) or settings.get(f"FOCUSED_{name.upper()}")
            for name in ("query", "examples")
        ):
            return
        for name in _SETTINGS:
            settings.set(name, getattr(default_settings, name), priority="project")
        for name in _COMPONENT_LISTS:
            for component in getattr(project_settings, name):
                if component in settings[name]:
                    del settings[name][component]
