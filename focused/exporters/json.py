"""JSON and JSON Lines that are whole after every page, however the process ends."""

from typing import IO, Any

from scrapy.utils.serialize import ScrapyJSONEncoder

from focused.exporters.exporter import EnclosedExporter, Exporter, encoder_for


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
        text = self._comma + self._break + self._json.encode(self.fields_of(item))
        self.write(self._encode(text))
        self._comma = ","
