"""FOLDOC as a wiki: a page for each entry that its editors gave a subject, without the subject."""

import gzip
import html
import re
import string
from collections.abc import Iterable, Iterator
from pathlib import Path

from benchmarks.testweb.page import LabelledPage, digest

_SUBJECTS = re.compile(r"^(\s+(?:\d+\.\s+)?)<([a-z ,\n]+)>\s*", re.MULTILINE)
_CROSS_REFERENCE = re.compile(r"\{([^{}]+)\}")
_ONLY_A_REFERENCE = re.compile(r"\s*\{([^}]+)\}\s*")
_DICTD_DIGITS = f"{string.ascii_uppercase}{string.ascii_lowercase}{string.digits}+/"


def dictionary_pages(stem: Path) -> Iterator[LabelledPage]:
    entries = _read_entries(stem)
    paths = _choose_paths(entries.values())

    def hyperlink(reference: re.Match[str]) -> str:
        anchor = _one_line(reference[1])
        headword = html.unescape(anchor).lower()
        entry = entries.get(headword) or entries.get(headword.removesuffix("s"), "")
        if synonym := _ONLY_A_REFERENCE.fullmatch(entry.partition("\n\n")[2]):
            entry = entries.get(_one_line(synonym[1]).lower(), "")
        return f'<a href="{paths[entry]}">{anchor}</a>' if entry in paths else anchor

    for entry, path in paths.items():
        title, body = html.escape(entry.partition("\n")[0]), entry.partition("\n\n")[2]
        labels = [_one_line(s) for _, listed in _SUBJECTS.findall(body) for s in listed.split(",")]
        text = _CROSS_REFERENCE.sub(hyperlink, html.escape(_SUBJECTS.sub(r"\1", body), quote=False))
        prose = "".join(f"<p>{_one_line(p)}</p>\n" for p in text.split("\n\n") if p.strip())
        head = f"<!DOCTYPE html>\n<html lang='en'><head><title>{title}</title></head>\n"
        yield LabelledPage(path, labels, f"{head}<body><h1>{title}</h1>\n{prose}</body></html>\n")


def _read_entries(stem: Path) -> dict[str, str]:
    """Return each headword's longest entry, which is its main sense, from a dictd database."""
    data = gzip.decompress(stem.with_suffix(".dict.dz").read_bytes())
    entries: dict[str, str] = {}
    for line in stem.with_suffix(".index").read_text("utf-8").splitlines():
        headword, *place = line.split("\t")
        start, size = map(_dictd_number, place[:2])
        entry = data[start : start + size].decode("utf-8", "replace")
        if len(entry) >= len(entries.get(headword, "")):
            entries[headword] = entry
    return entries


def _choose_paths(entries: Iterable[str]) -> dict[str, str]:
    paths: dict[str, str] = {}
    taken = {""}
    for entry in dict.fromkeys(sorted(entries, key=len, reverse=True)):
        if _SUBJECTS.search(entry):
            slug = "-".join(re.findall("[a-z0-9]+", entry.partition("\n")[0].lower()))
            if slug in taken:
                slug = f"{slug}-{digest(entry, 4)}"
            taken.add(slug)
            paths[entry] = f"/wiki/{slug}"
    return paths


def _dictd_number(digits: str) -> int:
    number = 0
    for digit in digits:
        number = 64 * number + _DICTD_DIGITS.index(digit)
    return number


def _one_line(text: str) -> str:
    return " ".join(text.split())
