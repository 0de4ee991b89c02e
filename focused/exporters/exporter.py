"""What the formats share."""

import codecs
from collections.abc import Callable, Mapping
from typing import IO, Any, Self

from scrapy.crawler import Crawler
from scrapy.exporters import BaseItemExporter

from focused.items import PageItem


class Exporter(BaseItemExporter):
    def __init__(self, file: IO[bytes], **options: Any) -> None:
        super().__init__(dont_fail=True, **options)
        self.file = file

    @classmethod
    def from_crawler(cls, crawler: Crawler, file: IO[bytes], **options: Any) -> Self:
        return cls(file, **options)

    def notices(self) -> list[str]:
        """Return a line for each way in which the feed holds less than it was given."""
        return []

    def fields_of(self, item: Any) -> Mapping[str, Any]:
        """Return an item's fields as they are to be written."""
        # Scrapy's way looks for a serializer field by field, and a plain page has none.
        if self.fields_to_export is None and type(item) in (PageItem, dict):
            return dict(item.items())
        return dict(self.get_serialized_fields(item))


def notices_of(exporter: BaseItemExporter | None) -> list[str]:
    return exporter.notices() if isinstance(exporter, Exporter) else []


def is_continued(file: IO[bytes]) -> bool:
    """Whether a file was opened to add to what it holds."""
    return file.seekable() and file.tell() > 0


def encoder_for(file: IO[bytes], encoding: str, errors: str) -> Callable[[str], bytes]:
    """Return an encoder that puts a byte order mark nowhere but at the start of the file."""
    encoder = codecs.getincrementalencoder(encoding)(errors)
    if is_continued(file):
        encoder.encode("")
    return encoder.encode
