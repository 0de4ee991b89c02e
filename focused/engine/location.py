"""Where the settings say that a job is kept: nowhere, in a folder, or in PostgreSQL."""

from collections.abc import Mapping

from scrapy.settings import BaseSettings

from focused.console import logger
from focused.errors import WrongCall
from focused.job.job import Job
from focused.store import LEASE_SECONDS, is_postgres_url

_SHORTEST_LEASE, _LONGEST_LEASE = 1, 3600


def open_job(arguments: Mapping[str, str], settings: BaseSettings) -> Job:
    """The messages repeat neither setting, since a URL may hold a password."""
    url, folder = (str(settings.get(name) or "") for name in ("FOCUSED_STORE", "JOBDIR"))
    if is_postgres_url(folder):
        raise WrongCall("JOBDIR is a folder; give a PostgreSQL URL as -s FOCUSED_STORE=URL")
    if not url:
        return Job(arguments, folder or None)
    if not is_postgres_url(url):
        raise WrongCall("FOCUSED_STORE must begin with postgresql://; give a folder as JOBDIR")
    lease = settings.getfloat("FOCUSED_LEASE_SECONDS", LEASE_SECONDS)
    if not _SHORTEST_LEASE <= lease <= _LONGEST_LEASE:
        raise WrongCall(f"FOCUSED_LEASE_SECONDS must be from {_SHORTEST_LEASE} to {_LONGEST_LEASE}")
    job = Job(arguments, url, lease)
    if folder:
        logger.warning("JOBDIR is not used: with FOCUSED_STORE the whole job is in PostgreSQL.")
    return job
