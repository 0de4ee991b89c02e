"""`scrapy corpus`: count document frequencies once, for any number of crawls."""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from focused.cli import command
from focused.errors import WrongCall
from focused.utils.messages import printable

if TYPE_CHECKING:
    from focused.extract import Document

_EPILOG = """\
A SOURCE is a folder of documents, a file, or a kept job. Use the table with -a corpus=FILE and the
same analyzer options. A term that was cut weighs nothing."""


class Command(command.Command):
    def syntax(self) -> str:
        return "SOURCE... -o FILE [options]"

    def short_desc(self) -> str:
        return "Count document frequencies from folders or jobs"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.epilog = _EPILOG
        add = parser.add_argument
        add("-o", "-O", "--output", metavar="FILE", help="write the table here (.gz: compressed)")
        add("--min-documents", type=int, default=1, metavar="N", help="cut terms that fewer hold")
        add("--max-share", type=float, default=1.0, metavar="X", help="cut terms that more hold")
        add("--drop-top", type=int, default=0, metavar="N", help="cut the N commonest terms")
        add(
            "-a",
            dest="analysis",
            action="append",
            default=[],
            metavar="NAME=VALUE",
            help="an argument of the text analysis (may be repeated)",
        )

        from focused.cli.help import describe_arguments
        from focused.job.argument import Group
        from focused.job.options import names_in

        describe_arguments(parser, names_in(Group.ANALYSIS))

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        if not args or not opts.output:
            raise WrongCall("name the documents and a file: scrapy corpus FOLDER -o corpus.tsv")
        if opts.min_documents < 1 or opts.drop_top < 0:
            raise WrongCall("--min-documents must be 1 or more, and --drop-top 0 or more")
        if not 0 < opts.max_share <= 1:
            raise WrongCall(f"--max-share must be above 0 and at most 1, not {opts.max_share:g}")

        from focused.exporters.storage import replacing, writing
        from focused.inputs.corpora import check_size
        from focused.job.argument import Group
        from focused.job.call import known_arguments
        from focused.job.options import names_in
        from focused.job.topic import build_analyzer
        from focused.topic import count_corpus

        given = known_arguments(command.named_values(opts.analysis), names_in(Group.ANALYSIS))
        analyzer = build_analyzer(given)
        output = _output(opts.output)
        counted = count_corpus(_documents(args), analyzer)
        check_size(counted, "a corpus")
        table = counted.controlled(opts.min_documents, opts.max_share, opts.drop_top)
        terms, cut = len(table.frequencies), len(counted.frequencies) - len(table.frequencies)
        if not terms:
            raise WrongCall(f"no term is left in the table ({cut:,} were cut)")
        with writing(str(output)), replacing(output) as file:
            file.write(table.to_bytes(compress=output.suffix == ".gz"))
        outcome = f"Wrote {output}: documents {table.documents:,}, terms {terms:,}"
        print(printable(outcome) + (f", terms cut {cut:,}" if cut else ""))


def _documents(sources: list[str]) -> Iterator["Document"]:
    """Yield the documents of folders and jobs. A URL that several jobs hold counts once."""
    from focused.extract import Document
    from focused.inputs.documents import read_documents
    from focused.inputs.files import exists, local_path
    from focused.store import open_store
    from focused.store.files import DATABASE_FILE

    jobs = [each for each in sources if "://" in each or exists(local_path(each) / DATABASE_FILE)]
    yield from read_documents(each for each in sources if each not in jobs)
    seen: set[str] = set()
    for job in jobs:
        with open_store(job) as store:
            for page in store.pages.by_ids(store.pages.exported_ids()):
                if page.url not in seen:
                    seen.add(page.url)
                    yield Document(page.url, page.title, text=page.text, language=page.language)


def _output(name: str) -> Path:
    from focused.inputs.files import local_path, read_bytes
    from focused.text.frequencies import is_table

    path = local_path(name)
    if path.is_dir():
        raise WrongCall(f"-o {name} is a folder; name a file")
    if path.is_file() and (data := read_bytes(path)) and not is_table(data):
        raise WrongCall(f"-o {name} exists and is no corpus table; name another file")
    return path
