"""`scrapy export`: a job's pages as a feed, best first."""

import argparse
import sys
from typing import TYPE_CHECKING

from focused import command
from focused.errors import WrongCall, did_you_mean
from focused.messages import printable

if TYPE_CHECKING:
    from focused.exporters.target import Target
    from focused.results.filters import Filters
    from focused.results.kept_job import KeptJob
    from focused.results.selection import Selection

_EPILOG = """\
The format is the file's suffix, or follows a colon: json, jsonl, csv, xlsx, warc (or .warc.gz),
markdown (a folder), xml. -O -:jsonl writes to standard output. Nothing is fetched, and the job may
be running."""


class Command(command.Command):
    def syntax(self) -> str:
        return "JOB -O FILE [options]"

    def short_desc(self) -> str:
        return "Write a job's pages to a file, best first"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.epilog = _EPILOG
        add = parser.add_argument
        add("-O", "--overwrite-output", action="append", metavar="FILE", help="write this file")
        add("-o", "--output", action="append", metavar="FILE", help="add to this file")
        add("--relevant", action="store_true", help="only the relevant pages")
        add("--min-score", metavar="SCORE", help="only pages that score this (default: the job's)")
        add("--top", metavar="N", help="only the best N pages")
        add("--since", metavar="WHEN", help="only news since a date, a time, or an age like 1d")
        add("--fields", metavar="NAME,...", help="only these fields, in this order")
        add(
            "-a",
            dest="topic",
            action="append",
            default=[],
            metavar="NAME=VALUE",
            help="score anew, by another query, examples, scorer or analyzer",
        )

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        if len(args) != 1 or not args[0] or not (opts.output or opts.overwrite_output):
            raise WrongCall("name one job and a file: scrapy export JOB -O pages.csv")

        from focused.exporters.target import Target
        from focused.items import item_of
        from focused.results.kept_job import KeptJob
        from focused.results.rescoring import amended_topic
        from focused.results.selection import Selection
        from focused.store import open_store

        assert self.settings is not None
        targets = [Target.of(each, True, self.settings) for each in opts.overwrite_output or ()]
        targets += [Target.of(each, False, self.settings) for each in opts.output or ()]
        given = _topic_arguments(opts.topic)
        with open_store(args[0]) as store:
            job = KeptJob(store)
            filters, fields = _filters(job, opts), _fields(job, opts.fields)
            _check_bodies(job, targets)
            topic = amended_topic(job, given) if given else None
            _say(topic.describe() if topic else [])
            selection = Selection(job, filters, topic)
            for target in targets:
                notices = target.write(map(item_of, selection), self.settings, fields)
                _say([_outcome(selection, target), *notices])
            if opts.min_score is None and len(selection) < selection.available:
                _say(_reminder(job, filters, opts.relevant))


def _topic_arguments(pairs: list[str]) -> dict[str, str]:
    from focused.inputs.topic_arguments import TOPIC_ARGUMENTS
    from focused.job.options import known_arguments

    given = known_arguments(command.named_values(pairs))
    for name in sorted(given.keys() - {*TOPIC_ARGUMENTS}):
        advice = "use --min-score" if name == "min_score" else "export takes only a topic's"
        raise WrongCall(f"-a {name} is an argument of crawl; {advice}")
    return given


def _filters(job: "KeptJob", opts: argparse.Namespace) -> "Filters":
    from focused.job.options import min_score
    from focused.results.filters import Filters, read_since, read_top

    of_job = job.arguments.get("min_score", "").strip() or "0"
    least = min_score("--min-score", of_job if opts.min_score is None else opts.min_score)
    return Filters(
        min_score=least or 0.0,
        only_relevant=opts.relevant or least is None,
        since="" if opts.since is None else read_since(opts.since),
        top=None if opts.top is None else read_top(opts.top),
    )


def _fields(job: "KeptJob", option: str | None) -> list[str] | None:
    from focused.store.record import FIELDS

    if option is None:
        return None
    names = list(dict.fromkeys(option.replace(",", " ").split()))
    if not names:
        raise WrongCall(f"--fields names no field; {did_you_mean('', FIELDS)}")
    known = FIELDS if {*names} <= {*FIELDS} else (*FIELDS, *job.added_fields())
    for name in names:
        if name not in known:
            raise WrongCall(f"unknown field {name!r}; {did_you_mean(name, known)}")
    return names


def _check_bodies(job: "KeptJob", targets: "list[Target]") -> None:
    if any(target.format == "warc" for target in targets) and not job.has_bodies():
        raise WrongCall(
            f"the job {job.store.name} kept no bodies, which a WARC is made of; "
            "crawl into a new job with -s FOCUSED_KEEP_BODIES=true"
        )


def _outcome(selection: "Selection", target: "Target") -> str:
    share = "" if len(selection) == selection.available else f"{len(selection):,} of "
    noun = "page" if selection.available == 1 else "pages"
    return f"Wrote {share}{selection.available:,} {noun} to {target}"


def _reminder(job: "KeptJob", filters: "Filters", is_relevant_asked: bool) -> list[str]:
    if filters.min_score or (filters.only_relevant and not is_relevant_asked):
        return [f"The job's min_score={job.arguments['min_score']} holds; --min-score 0 lifts it."]
    return []


def _say(lines: list[str]) -> None:
    for line in lines:
        print(printable(line), file=sys.stderr)
