"""JSON and JSON Lines that are whole after every page, however the process ends."""

import io
import sys
from typing import IO, Any

from scrapy.utils.serialize import ScrapyJSONEncoder

from focused.exporters.exporter import Exporter, encoder_for


class JsonLinesExporter(Exporter):
    def __init__(self, file: IO[bytes], **options: Any) -> None:
        super().__init__(file, **options)
        encoding = self.encoding or "ascii"
        self._kwargs.setdefault("ensure_ascii", not encoding.lower().startswith("utf"))
        self._json = ScrapyJSONEncoder(**self._kwargs)
        # Only a lone surrogate can fail, and Python escapes that as JSON does.
        self._encode = encoder_for(file, encoding, "backslashreplace")

    def export_item(self, item: Any) -> None:
        self.file.write(self._encode(self._json.encode(self.fields_of(item)) + "\n"))
        self.file.flush()


class JsonExporter(JsonLinesExporter):
    """Closes the array after each item, and writes the next item over the bracket."""

    def __init__(self, file: IO[bytes], **options: Any) -> None:
        super().__init__(file, **options)
        if self.indent and self.indent > 0:
            self._json.indent = self.indent
        self._break = "" if self.indent is None else "\n"
        self._comma = ""
        self._closes_early = _can_overwrite(file)

    def start_exporting(self) -> None:
        self._write("[")

    def export_item(self, item: Any) -> None:
        self._write(self._comma + self._break + self._json.encode(self.fields_of(item)))
        self._comma = ","

    def finish_exporting(self) -> None:
        self.file.write(self._closing())

    def _write(self, text: str) -> None:
        if not self._closes_early:
            self.file.write(self._encode(text))
            return
        opening, closing = self._encode(text), self._closing()
        self.file.write(opening + closing)
        self.file.flush()
        self.file.seek(-len(closing), io.SEEK_CUR)

    def _closing(self) -> bytes:
        return self._encode(f"{self._break}]\n")


def _can_overwrite(file: IO[bytes]) -> bool:
    """A file that is opened to append seeks without complaint, and then writes at its end."""
    may_append = "a" in str(getattr(file, "mode", "")) or file is getattr(
        sys.stdout, "buffer", None
    )
    return file.seekable() and not may_append
