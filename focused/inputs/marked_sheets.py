"""The marks in an exported spreadsheet that someone has filled in and saved."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO

from python_calamine import CalamineError, CalamineWorkbook

from focused.errors import WrongCall
from focused.inputs.files import read_bytes, read_rows, read_text
from focused.inputs.typed_urls import typed_url, unwrap

Table = list[tuple[int, list[str]]]
"""Each row's number and cells."""

_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
# A spreadsheet saves a ticked box, or a typed TRUE, in its user's language.
_YES = "yes y true 1 1.0 + ✓ ✔ ☑ ja j wahr waar oui vrai sí si sì sim verdadero vero verdadeiro да"
_NO = "no n false 0 0.0 ✗ ✘ nein nee nej falsch onwaar non faux não nao falso нет"
_MARKS = {
    **dict.fromkeys(_YES.split(), "yes"),
    **dict.fromkeys(_NO.split(), "no"),
    "clear": "",
}
_FORMULA_GUARD = re.compile(r"(?<=;)'(?=[-+=@])")  # as the CSV exporter writes it
_EMPTY = ("", "-", "–", "—", "n/a", "#n/a", "na", "null", "nan")


def read_marks(path: str) -> dict[str, str]:
    """Return the URL of each row that has a mark, with `yes`, `no`, or empty for `clear`."""
    marks: dict[str, str] = {}
    for number, url, typed in _marked_rows(path):
        try:
            mark = _MARKS.get(typed.casefold().rstrip(".!"))
            if mark is None:
                raise WrongCall(f"the mark {typed!r} is not yes, no or clear")
            if not url:
                raise WrongCall("there is a mark, but no url")
            if marks.setdefault(typed_url(url), mark) != mark:
                raise WrongCall(f"{url} has another mark further up")
        except WrongCall as error:
            raise WrongCall(f"{path}, row {number}: {error}; nothing was marked") from None
    return marks


def _marked_rows(path: str) -> Iterator[tuple[int, str, str]]:
    """Yield the number, URL and mark of each row that has a mark and stands below a header."""
    has_header = False
    for table in _tables(path):
        places: dict[str, list[int]] = {}
        for number, row in table:
            cells = [" ".join(unwrap(cell).split()) for cell in row]
            names = [cell.casefold().strip("*: ") for cell in cells]
            if "url" in names and "mark" in names:
                has_header = True
                # People add a column of their own, beside the one that the export has.
                places = {
                    wanted: [place for place, name in enumerate(names) if name == wanted]
                    for wanted in ("url", "mark")
                }
            elif places:
                url = _FORMULA_GUARD.sub("", "".join(cells[places["url"][0] :][:1]))
                typed = (cells[place] for place in places["mark"] if place < len(cells))
                yield from ((number, url, mark) for mark in typed if mark.casefold() not in _EMPTY)
    if not has_header:
        raise WrongCall(f"{path} has no row with the headings url and mark, as an export has")


def _tables(path: str) -> Iterator[Table]:
    """Yield a workbook's sheets, or a text as each of the usual delimiters splits it."""
    data = read_bytes(path)
    if not data.startswith(_WORKBOOK_SIGNATURES):
        text = read_text(path)
        for delimiter in ",;\t|":
            with suppress(csv.Error):
                yield read_rows(text, delimiter)
        return
    try:
        workbook = CalamineWorkbook.from_filelike(BytesIO(data))
        for name in workbook.sheet_names:
            rows = workbook.get_sheet_by_name(name).to_python(skip_empty_area=False)
            yield [(number, [*map(str, row)]) for number, row in enumerate(rows, start=1)]
    except CalamineError as error:
        raise WrongCall(f"{path} cannot be read as a workbook ({error}); save it as CSV") from None
