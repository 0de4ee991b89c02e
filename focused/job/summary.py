"""The words with which a crawl begins and ends."""

from collections import Counter
from collections.abc import Iterator

from focused.columns.suggestions import suggestions
from focused.extract import Document
from focused.job.forecast import forecast_of
from focused.job.job import Job
from focused.job.languages import language_mismatch
from focused.job.problems import NETWORK_DOWN, problems_of
from focused.job.readers import open_reader
from focused.job.run import Run
from focused.judges.traps import TRAP
from focused.scorers import Topic
from focused.store.readings import Readings
from focused.store.sources import Sources
from focused.utils.messages import plural

_BEST_PAGES, _CONTENDERS = 5, 200
_SHOWN = 10
_STOP_REASONS = {
    "max_pages": "max_pages is reached",
    "max_relevant": "max_relevant is reached",
    "max_time": "max_time is up",
    "patience": "patience ran out: too many pages in a row were not relevant",
    "finished": "no link is left that can be fetched now",
    "coverage": "coverage is reached",
    "max_failures": "too many fetches failed",
    NETWORK_DOWN: "the network went away, and did not come back in time",
    "shutdown": "it was asked to stop",
}


def opening(job: Job, topic: Topic) -> Iterator[str]:
    yield from topic.describe()
    reader = open_reader(job.options)
    if reader and job.store.verdicts.rules().waits_for_reader:
        yield f"Reader: {reader.name}"
    if columns := job.options.columns:
        asked = f"; questions go to {reader.answering_name}" if reader else "; nothing is asked"
        yield f"Columns: {', '.join(c.name for c in columns)}{asked * any(c.ask for c in columns)}"
    scope, limits = job.scope(), job.options.limits
    domains = sorted(scope.domains)
    more = f" and {len(domains) - _SHOWN:,} more" if len(domains) > _SHOWN else ""
    bounds = [", ".join(domains[:_SHOWN]) + more or "the whole web"]
    bounds += [f"URLs that match {scope.include.pattern}"] if scope.include else []
    bounds += [f"no URL that matches {scope.exclude.pattern}"] if scope.exclude else []
    bounds += [f"at most {plural(limits.max_pages, 'page')}"] if limits.max_pages else []
    start = f"from {plural(len(job.seeds), 'seed')}, " if job.seeds else ""
    yield f"Scope: {'; '.join(bounds)}. Crawling {start}by the strategy {job.options.strategy}."
    if not job.store.name:
        yield "This crawl is not kept. With -s JOBDIR=FOLDER it could be resumed and searched."
    elif job.store.is_shared:
        pages = plural(job.store.counts["pages"], "page")
        yield f"Working on the shared job {job.store.name}, which has {pages}. Others may join."
    elif job.is_resumed:
        pages = plural(job.store.counts["pages"], "page")
        yield f"Resuming the job {job.store.name}, which has {pages}."
    else:
        yield f"This crawl is kept in {job.store.name}. If it stops, the same command resumes it."


def closing(job: Job, run: Run, reason: str) -> list[str]:
    store = job.store
    pages, relevant = store.counts["pages"], store.counts["relevant"]
    share = f" ({relevant / pages:.0%})" if pages else ""
    lines = [f"Fetched {plural(pages, 'page')}, of which {relevant:,} relevant{share}."]

    if (covered := run.frontier.budget.covered_share) is not None:
        percent = int(covered * 1000) / 10  # a lower bound is never rounded up
        lines.append(f"They hold at least {percent}% of the PageRank that flows from the seeds.")

    statuses: Counter[str] = Counter()
    for hidden, status, _, number, count in store.pages.tally():
        statuses[status] += count * (number == run.number and not hidden)
    if job.options.watch or job.options.revisit is not None or statuses.total() > statuses["new"]:
        kinds = ("new", "changed", "unchanged", "gone")
        lines.append(f"This run: {', '.join(f'{statuses[kind]:,} {kind}' for kind in kinds)}.")

    if best := _best_pages(job, run.topic):
        lines.append("Best pages:")
        lines += [
            f"  {score:.2f}  {title[:60] or '(no title)'}  {url}" for score, title, url in best
        ]
    if readings := Readings(store.database).tally(run.rules.question):
        lines.append(f"Read, with the subject taken as “{run.topic.criteria.subject}”:")
        lines += [f"  {count:>6,}  {reason}" for reason, count in readings]
    lines += _columns(job)
    if skipped := store.catalog.skipped():
        lines.append("Skipped:")
        for why, count, example in skipped:
            lines.append(
                f"  {count:>6,}  {why}" + (f", such as {example[:100]}" if example else "")
            )
    lines += [*run.traps.describe(), *walls(run), why_stopped(job, reason), *_outlook(job, reason)]
    languages(job, run)
    return [*lines, *problems(job)]


def _columns(job: Job) -> Iterator[str]:
    """Say how full the job's columns are, or else which ones its pages could fill."""
    store = job.store
    if columns := job.options.columns:
        counts = store.cells.count_filled()
        shares = ", ".join(f"{each.name} {counts.get(each.digest, 0):,}" for each in columns)
        yield f"Cells filled, of {plural(store.counts['relevant'], 'relevant page')}: {shares}."
    elif found := suggestions(store):
        command = "scrapy export JOB --columns FILE" if store.name else "-a columns=FILE"
        yield f"{found[0].sentence}. For a table, save this for {command}:"
        yield from (f"  {line}" for line in found[0].toml.split("\n"))


def problems(job: Job) -> Iterator[str]:
    for problem in problems_of(job.store, job.options, job.store.catalog.count_unread()):
        yield from (problem.cause, f"  {problem.advice}")


def languages(job: Job, run: Run) -> list[str]:
    """Note whether the topic can match most pages' language. If not, return a warning."""
    mismatch = language_mismatch(job.store, run.topic)
    job.store.set_fact("language_mismatch", mismatch)
    return [mismatch.cause, f"  {mismatch.advice}"] if mismatch else []


def walls(run: Run) -> list[str]:
    """Return what each host with a wall did, and what the user can do about it."""
    sightings = [*run.walls.sightings.items()] if run.walls else []
    if not sightings:
        return []
    more = [f"  and {len(sightings) - _SHOWN:,} more hosts"] * (len(sightings) > _SHOWN)
    return [
        "Walls or error pages stood in the way. None is exported, and none replaced a stored page:",
        *(f"  {host} {what}" for host, what in sightings[:_SHOWN]),
        *more,
        "  Their links are put off, so try again later. If a host wants a sign-in, give or renew",
        "  it in FOCUSED_CREDENTIALS; if it keeps crawlers out, ask its owner.",
    ]


def how_to_resume(job: Job) -> str:
    return "run the same command" if job.store.name else "crawl again into a job (-s JOBDIR=FOLDER)"


def _best_pages(job: Job, topic: Topic) -> list[tuple[float, str, str]]:
    """Many pages satisfy a whole query. Of those, the best are those whose titles do."""

    def merit(page: tuple[float, str, str]) -> tuple[float, float]:
        return page[0], topic.assess(Document(title=page[1])).score

    return sorted(job.store.pages.best(_CONTENDERS), key=merit, reverse=True)[:_BEST_PAGES]


def describe_state(state: str) -> str:
    """Return the `state` of a job's status as a sentence."""
    if state == "running":
        return "Running."
    if state == "interrupted":
        return "Interrupted. What it had stored is safe, and it can resume."
    return f"Stopped because {_STOP_REASONS.get(state, state)}."


def why_stopped(job: Job, reason: str) -> str:
    if reason == "finished":
        return f"Stopped because {_why_finished(job)}."
    return describe_state(reason)


def _why_finished(job: Job) -> str:
    if job.store.links.count_unfinished():
        is_limited = job.options.limits.max_pages_per_host
        cause = "max_pages_per_host is reached" if is_limited else "hosts ask for rest"
        return f"{cause} wherever links are left"
    if _count_put_off(job):
        return "no link is left that can be fetched now"
    if job.options.watch and Sources(job.store.database).has_backlog():
        return "no news is left to fetch. Older links wait for a run without watch=true"
    return "no link is left to fetch"


def _outlook(job: Job, reason: str) -> Iterator[str]:
    store = job.store
    again = how_to_resume(job)
    if reason in ("max_pages", "max_relevant", "patience", "coverage"):
        again += f" with a higher {reason}"
    if waiting := store.counts["waiting"]:
        yield f"{forecast_of(store).describe(waiting)} To go on, {again}."
    if store.name and (put_off := _count_put_off(job)):
        yield f"{plural(put_off, 'link')} put off, which the job's next run looks at again."


def _count_put_off(job: Job) -> int:
    """Links in traps are put off too, but only `traps=ignore` brings them back."""
    return job.store.catalog.count_put_off() - len(job.store.links.with_reason(TRAP))
