"""Document frequencies, and the file that holds them."""

import gzip
import json
import math
import zlib
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Self

from focused.errors import WrongCall
from focused.text.analyzer import Analyzer

FORMAT = "focused-corpus"
VERSION = 1

_GZIP_MAGIC = b"\x1f\x8b"


@dataclass(frozen=True)
class CorpusTable:
    """How many documents a corpus has, and how many of them hold each term."""

    documents: int
    frequencies: dict[str, int]
    options: dict[str, Any]
    """The options of the analyzer that made the terms."""
    cut: frozenset[str] = frozenset()
    """The terms left out of a controlled vocabulary for being too common. They weigh nothing."""
    closed: bool = False
    """True if rare terms were cut, so that a term outside the table weighs nothing either."""

    @classmethod
    def count(cls, documents: Iterable[Iterable[str]], analyzer: Analyzer) -> Self:
        """Count documents, each given as its terms."""
        frequencies: Counter[str] = Counter()
        total = 0
        for terms in documents:
            frequencies.update(set(terms))
            total += 1
        return cls(total, dict(frequencies), analyzer.options())

    def idf(self, term: str) -> float:
        """Return log(N / DF), where DF is 1 for a term that no document holds."""
        if frequency := self.frequencies.get(term):
            return math.log(self.documents / frequency)
        return 0.0 if self.closed or term in self.cut else math.log(self.documents)

    def controlled(self, min_documents: int = 1, max_share: float = 1.0, drop_top: int = 0) -> Self:
        """Return the table without its rarest and its commonest terms."""
        ranked = self._ranked()
        common = {term for term, count in ranked if count / self.documents > max_share}
        common.update(term for term, _ in ranked[:drop_top])
        kept = {term: n for term, n in ranked if n >= min_documents and term not in common}
        closed = self.closed or min_documents > 1
        return replace(self, frequencies=kept, cut=self.cut | common, closed=closed)

    def check_fits(self, analyzer: Analyzer, name: str = "the corpus table") -> None:
        """Raise WrongCall unless the table has the counts that this analyzer would have made."""
        for option, wanted in analyzer.options().items():
            own = self.options.get(option)
            if own == wanted or (option == "ngrams" and own is not None and own > wanted):
                continue
            if option == "language" and (own is None or analyzer.is_classic):
                continue  # each document was read in its own language
            label = "analyzer" if option == "name" else option
            if option == "synonyms":
                difference = "other synonyms"
            else:
                difference = f"{label}={_shown(own)}, not {label}={_shown(wanted)}"
            raise WrongCall(
                f"{name} was counted with {difference}: "
                "give the same options here, or count again with `scrapy corpus`"
            )

    def to_bytes(self, compress: bool = False) -> bytes:
        """Return the file: a line of JSON, then a term and its frequency on each line."""
        header = {
            "format": FORMAT,
            "version": VERSION,
            "documents": self.documents,
            "terms": len(self.frequencies),
            "analyzer": self.options,
            "closed": self.closed,
            "cut": sorted(self.cut),
        }
        rows = (f"{term}\t{count}\n" for term, count in self._ranked())
        data = (json.dumps(header, sort_keys=True) + "\n" + "".join(rows)).encode()
        return gzip.compress(data, mtime=0) if compress else data

    @classmethod
    def from_bytes(cls, data: bytes, name: str = "the corpus table") -> Self:
        """Read a table's file, compressed or not."""
        try:
            if data.startswith(_GZIP_MAGIC):
                data = gzip.decompress(data)
        except (OSError, EOFError, zlib.error):
            raise WrongCall(f"{name} is damaged: it cannot be decompressed") from None
        return cls.from_text(data.decode("utf-8-sig", "replace"), name)

    @classmethod
    def from_text(cls, text: str, name: str = "the corpus table") -> Self:
        """Read the text of a table's file."""
        first_line, _, rows = text.lstrip().partition("\n")
        header = _read_header(first_line, name)
        try:
            pairs = (row.strip().split("\t") for row in rows.split("\n") if row.strip())
            frequencies = {term: int(count) for term, count in pairs}
            table = cls(
                int(header["documents"]),
                frequencies,
                Analyzer(**header["analyzer"]).options(),
                frozenset(header["cut"]),
                bool(header["closed"]),
            )
            expected = int(header["terms"])
        except WrongCall:
            raise
        except (KeyError, TypeError, ValueError):
            raise WrongCall(f"{name} is damaged: a line is not as it was written") from None
        if len(frequencies) != expected:
            raise WrongCall(f"{name} is damaged: it has {len(frequencies)} of {expected} terms")
        counts = [1, *frequencies.values()]
        if min(counts) < 1 or max(counts) > table.documents:
            raise WrongCall(f"{name} is damaged: a count is not from 1 to {table.documents}")
        return table

    def _ranked(self) -> list[tuple[str, int]]:
        return sorted(self.frequencies.items(), key=lambda row: (-row[1], row[0]))


def is_table(data: bytes) -> bool:
    """Whether a file was written as a table, whatever its version or its state is now."""
    if data.startswith(_GZIP_MAGIC):
        with suppress(zlib.error):
            data = zlib.decompressobj(wbits=31).decompress(data, 64)
    return data.startswith(b'{"analyzer": {')  # the first key of the header


def _read_header(line: str, name: str) -> dict[str, Any]:
    try:
        header = json.loads(line)
    except (ValueError, RecursionError):
        header = None
    if not isinstance(header, dict) or header.get("format") != FORMAT:
        raise WrongCall(f"{name} is neither a folder nor a table made by `scrapy corpus`")
    if header.get("version") != VERSION:
        raise WrongCall(
            f"{name} has format version {header.get('version')}, and this release reads "
            f"version {VERSION}: upgrade, or count again with `scrapy corpus`"
        )
    return header


def _shown(value: object) -> str:
    return "auto" if value is None else str(value).lower()
