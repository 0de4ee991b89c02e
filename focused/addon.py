"""One `ADDONS` line that gives any Scrapy project the scoring and the frontier."""

from collections.abc import Mapping
from typing import Any

from scrapy.settings import BaseSettings

from focused import settings as project_settings

_COMPONENTS = {
    "DOWNLOADER_MIDDLEWARES": (
        "focused.middlewares.ScoringMiddleware",
        "focused.middlewares.pacing.PacingMiddleware",
    ),
    "SPIDER_MIDDLEWARES": ("focused.middlewares.recording.RecordingMiddleware",),
}
_SETTINGS = ("SCHEDULER", "DUPEFILTER_CLASS", "REDIRECT_PRIORITY_ADJUST", "RETRY_PRIORITY_ADJUST")


class Addon:
    """`ADDONS = {"focused.Addon": 100}`. The project keeps its spiders, items and manners."""

    def update_settings(self, settings: BaseSettings) -> None:
        for name in _SETTINGS:
            settings.set(name, getattr(project_settings, name), priority="addon")
        for name, components in _COMPONENTS.items():
            orders = getattr(project_settings, name)
            add_components(settings, name, {each: orders[each] for each in components})


def add_components(settings: BaseSettings, name: str, components: Mapping[str, Any]) -> None:
    """Add to one of Scrapy's lists of components. What the user put there stands."""
    for component, value in components.items():
        if component not in settings[name]:
            settings[name][component] = value
