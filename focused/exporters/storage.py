"""Where a feed goes, and what may be done to a file of each format."""

import codecs
from pathlib import Path
from typing import IO, Any, cast

from scrapy import Spider
from scrapy.extensions.feedexport import FileFeedStorage

from focused.errors import WrongCall
from focused.exporters.folder import Folder

APPENDABLE = ("jsonl", "jsonlines", "jl", "csv", "warc", "markdown", "pickle", "marshal")
WITH_BODIES = ("warc", "markdown")


class LocalStorage(FileFeedStorage):
    """A file, or a folder for Markdown."""

    def __init__(self, uri: str, *, feed_options: dict[str, Any] | None = None) -> None:
        super().__init__(uri, feed_options=feed_options)
        options = feed_options or {}
        self._format = options.get("format")
        self._is_folder = self._format == "markdown" and "postprocessing" not in options

    def open(self, spider: Spider) -> IO[bytes]:
        path = Path(self.path)
        if self._is_folder:
            return cast(IO[bytes], Folder(path, overwrite=self.write_mode == "wb"))
        if self._format == "json" and not holds_something(path):
            self.write_mode = "wb"  # so that the closing bracket can be written over
        return super().open(spider)


def true_format(uri: str, format_by_suffix: str) -> str:
    """Scrapy reads a format off a name's last suffix, which for `.warc.gz` is not enough."""
    if format_by_suffix != "gz":
        return format_by_suffix
    if not uri.endswith(".warc.gz"):
        raise WrongCall(f"{uri}: only .warc.gz is written compressed; leave out the .gz")
    return "warc"


def check_encoding(name: str | None) -> None:
    try:
        codecs.lookup(name or "utf-8")
    except LookupError:
        raise WrongCall(f"the feed's encoding {name!r} is unknown; try utf-8") from None


def holds_something(path: Path) -> bool:
    return any(path.iterdir()) if path.is_dir() else path.is_file() and path.stat().st_size > 0
