"""JSON and JSON Lines that are whole after every page, however the process ends."""

from itertools import chain
from typing import IO, Any

from scrapy.utils.serialize import ScrapyJSONEncoder

from focused.exporters.exporter import EnclosedExporter, Exporter, encoder_for

_LONG_TEXT = 1_000_000


class JsonLinesExporter(Exporter):
    def __init__(self, file: IO[bytes], **options: Any) -> None:
        super().__init__(file, **options)
        encoding = self.encoding or "ascii"
        self._kwargs.setdefault("ensure_ascii", not encoding.lower().startswith("utf"))
        self._json = ScrapyJSONEncoder(**self._kwargs)
        # Only a lone surrogate can fail, and Python escapes that as JSON does.
        self._encode = encoder_for(file, encoding, "backslashreplace")

    def export_item(self, item: Any) -> None:
        self.file.write(self._encoded(item, after="\n"))
        self.file.flush()

    def _encoded(self, item: Any, before: str = "", after: str = "") -> bytes:
        fields = self.fields_of(item)
        if isinstance(text := fields.get("text"), str) and len(text) > _LONG_TEXT:
            # In one string, a single wide character anywhere would double or quadruple the text.
            pieces = chain([before], self._json.iterencode(fields), [after])
            return b"".join(map(self._encode, pieces))
        return self._encode(before + self._json.encode(fields) + after)


class JsonExporter(EnclosedExporter, JsonLinesExporter):
    def __init__(self, file: IO[bytes], **options: Any) -> None:
        super().__init__(file, **options)
        if self.indent and self.indent > 0:
            self._json.indent = self.indent
        self._break = "" if self.indent is None else "\n"
        self._comma = ""

    def start_exporting(self) -> None:
        opening = self._encode("[")  # first, since it gets any byte order mark
        self.closing = self._encode(f"{self._break}]\n")
        self.write(opening)

    def export_item(self, item: Any) -> None:
        self.write(self._encoded(item, before=self._comma + self._break))
        self._comma = ","
