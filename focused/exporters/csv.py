"""CSV that Excel opens right."""

import codecs
import csv
import io
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, Self

from scrapy.crawler import Crawler

from focused.exporters.exporter import encoder_for, is_continued
from focused.exporters.rows import TableExporter

# A spreadsheet that expects another separator ignores our quotes, and begins a cell after each
# of its own separators and after each line break.
_FORMULA = r"""^(?=[\t\r])|(?:^|(?<=[{separators}\r\n]))(?=(?:[^\S\t\r\n]|")*+[-+=@－＋＝＠])"""


class CsvExporter(TableExporter):
    way_to_whole_cells = "-s FOCUSED_CSV_WHOLE_CELLS=true keeps them whole"

    def __init__(self, file: IO[bytes], whole_cells: bool = False, **options: Any) -> None:
        super().__init__(file, **options)
        self.cuts_cells = not whole_cells
        self._has_header = self._kwargs.pop("include_headers_line", True)
        separators = ";\t" if self._kwargs.get("delimiter", ",") == "," else ",;\t"
        self._formula = re.compile(_FORMULA.format(separators=separators))
        self._is_continued = is_continued(file)
        # Without the byte order mark, Excel reads UTF-8 as the system's old code page.
        encoding = codecs.lookup(self.encoding or "utf-8").name
        self._encoding = "utf-8-sig" if encoding == "utf-8" else encoding
        self._encode = encoder_for(file, self._encoding, self._kwargs.pop("errors", "replace"))

    @classmethod
    def from_crawler(cls, crawler: Crawler, file: IO[bytes], **options: Any) -> Self:
        options.setdefault("whole_cells", crawler.settings.getbool("FOCUSED_CSV_WHOLE_CELLS"))
        return cls(file, **options)

    def write_header(self) -> None:
        if not self._has_header:
            return
        if not self._is_continued:
            self.write_row(self.columns)
        elif self.fields_to_export is None:
            self.columns = self._earlier_columns() or self.columns

    def write_row(self, cells: Sequence[Any]) -> None:
        line = io.StringIO()
        csv.writer(line, **self._kwargs).writerow(
            self.fit(self._inert(cell)) if isinstance(cell, str) else cell for cell in cells
        )
        self.file.write(self._encode(line.getvalue()))
        self.file.flush()

    def _earlier_columns(self) -> list[str]:
        """Return the header of the file that is being added to, if it is a feed's."""
        with suppress(OSError, TypeError, ValueError, csv.Error):
            with Path(self.file.name).open(encoding=self._encoding, newline="") as text:
                header = next(csv.reader(text, **self._kwargs), [])
            if {*header} & {*self.columns}:
                return header
        return []

    def _inert(self, text: str) -> str:
        """Put an apostrophe wherever a spreadsheet could take a cell to start with a formula."""
        return self._formula.sub("'", text)
