"""Scrapy add-ons that switch the crawler's components on for a spider with a topic, or off."""

from pathlib import Path
from typing import Self

from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings, default_settings

from focused import settings as project_settings
from focused.core.components import is_focused
from focused.core.configuration import COMPONENT_LISTS, add_components
from focused.job.options import STATING_ARGUMENTS
from focused.store.files import DATABASE_FILE

_COMPONENTS = {
    "DOWNLOADER_MIDDLEWARES": (
        "focused.middlewares.ScoringMiddleware",
        "focused.middlewares.prefetched.PrefetchedMiddleware",
        "focused.middlewares.pacing.PacingMiddleware",
    ),
    "SPIDER_MIDDLEWARES": (
        "focused.middlewares.lifecycle.LifecycleMiddleware",
        "focused.middlewares.recording.RecordingMiddleware",
    ),
}
_EXTENSIONS = {
    "scrapy.extensions.spiderstate.SpiderState": None,  # it would unpickle a file of the job
    "focused.extensions.spider_state.SpiderState": 0,
}
_FRONTIER_SETTINGS = ("SCHEDULER", "DUPEFILTER_CLASS")


class Addon:
    """`ADDONS = {"focused.Addon": 100}` gives a project's spiders the scoring and the frontier."""

    def __init__(self, has_topic: bool = True) -> None:
        self._has_topic = has_topic

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(_has_topic(crawler))

    def update_settings(self, settings: BaseSettings) -> None:
        if not self._has_topic:
            return
        for name in (*_FRONTIER_SETTINGS, "REDIRECT_PRIORITY_ADJUST", "RETRY_PRIORITY_ADJUST"):
            settings.set(name, getattr(project_settings, name), priority="addon")
        for name, components in _COMPONENTS.items():
            orders = getattr(project_settings, name)
            add_components(settings, name, {each: orders[each] for each in components})
        add_components(settings, "EXTENSIONS", _EXTENSIONS)


class StockWithoutTopic(Addon):
    """Gives `scrapy shell`, `scrapy fetch` and the like Scrapy's own components in this project."""

    def update_settings(self, settings: BaseSettings) -> None:
        if self._has_topic:
            return
        for name in (*_FRONTIER_SETTINGS, "REFERER_ENABLED"):
            settings.set(name, getattr(default_settings, name), priority="project")
        for name in COMPONENT_LISTS:
            for component in getattr(project_settings, name):
                if component in settings[name]:
                    del settings[name][component]


def _has_topic(crawler: Crawler) -> bool:
    """Whether the spider states a topic, or resumes a job that has one."""
    spider, settings = crawler.spider, crawler.settings
    stated = (
        isinstance(getattr(spider, name, None), str | list | tuple)
        or settings.get(f"FOCUSED_{name.upper()}")
        for name in STATING_ARGUMENTS
    )
    resumes = settings["JOBDIR"] and Path(settings["JOBDIR"], DATABASE_FILE).expanduser().exists()
    return is_focused(spider) or any(stated) or bool(resumes or settings["FOCUSED_STORE"])
