"""One feed of `scrapy export`, written with no crawl running."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Self, cast

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.settings import Settings
from scrapy.utils.conf import feed_complete_default_values_from_settings
from scrapy.utils.misc import build_from_crawler, load_object
from w3lib.url import file_uri_to_path

from focused.errors import WrongCall, did_you_mean
from focused.exporters.exporter import notices_of
from focused.exporters.folder import Folder
from focused.exporters.storage import APPENDABLE, check_encoding, holds_something, true_format
from focused.results.atomic import replacing, writing


@dataclass(frozen=True)
class Target:
    path: Path | None
    """None for standard output."""
    format: str
    overwrite: bool

    @classmethod
    def of(cls, option: str, overwrite: bool, settings: Settings) -> Self:
        """Read `FILE`, `FILE:FORMAT` or `-:FORMAT`."""
        check_encoding(settings["FEED_EXPORT_ENCODING"])
        exporters = settings.getwithbase("FEED_EXPORTERS")
        formats = sorted(str(name) for name in exporters if exporters[name] and name != "gz")
        name, colon, kind = option.rpartition(":")
        if not (colon and kind.isalnum()):
            name, kind = option, true_format(option, Path(option).suffix[1:].lower())
        if not kind:
            raise WrongCall(f"{option!r} names no format; write it like pages.csv or -:jsonl")
        if kind not in formats:
            advice = did_you_mean("markdown" if kind == "md" else kind, formats)
            raise WrongCall(f"unknown format {kind!r}; {advice}")
        if name in ("-", "stdout:"):
            return cls(None, kind, overwrite)
        if name.startswith("file:"):
            name = file_uri_to_path(name)
        if not name or "://" in name:
            raise WrongCall("export writes to a local file, or with -:FORMAT to standard output")
        path = Path(name).expanduser()
        with writing(name):
            if not overwrite and kind not in APPENDABLE and holds_something(path):
                raise WrongCall(
                    f"{name} exists, and adding to it would break its {kind}; "
                    "use -O to overwrite it, or name another file"
                )
        return cls(path, kind, overwrite)

    def __str__(self) -> str:
        return str(self.path or "standard output")

    def write(
        self, items: Iterable[Any], settings: Settings, fields: Sequence[str] | None
    ) -> list[str]:
        """Write the feed, and return the exporter's notices."""
        options = feed_complete_default_values_from_settings({}, settings)
        with writing(str(self)), self._open() as file:
            exporter = build_from_crawler(
                load_object(settings.getwithbase("FEED_EXPORTERS")[self.format]),
                Crawler(Spider, settings),
                file,
                fields_to_export=fields or options["fields"],
                encoding=options["encoding"],
                indent=options["indent"],
            )
            exporter.start_exporting()
            for item in items:
                exporter.export_item(item)
            exporter.finish_exporting()
        return notices_of(exporter)

    @contextmanager
    def _open(self) -> Iterator[IO[bytes]]:
        if self.path is None:
            yield sys.stdout.buffer
            sys.stdout.buffer.flush()
        elif self.format == "markdown":
            folder = Folder(self.path, self.overwrite)
            yield cast(IO[bytes], folder)
            folder.close()  # not after a failure, when pages that it would remove are still due
        else:
            with replacing(self.path, append=not self.overwrite) as file:
                yield file
