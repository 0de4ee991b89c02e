"""One self-contained HTML page about a crawl."""

from focused.results.kept_job import KeptJob
from focused.results.report.findings import gather
from focused.results.report.page import render

__all__ = ["report_on"]


def report_on(job: KeptJob) -> str:
    return render(gather(job))
