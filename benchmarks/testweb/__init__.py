"""Real sites whose authors filed each page under a subject, served on loopback."""

from benchmarks.testweb.server import Served, serve
from benchmarks.testweb.sites import CACHE, Site, load_site
from benchmarks.testweb.tasks import MODES, SUITES, Task, load_tasks

__all__ = ["CACHE", "MODES", "SUITES", "Served", "Site", "Task", "load_site", "load_tasks", "serve"]
