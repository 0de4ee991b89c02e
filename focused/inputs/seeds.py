"""The start URLs: typed, or listed in a text file or a spreadsheet's export."""

import csv
import io
import logging
import re
from collections import Counter
from collections.abc import Iterator

from focused.errors import WrongCall
from focused.inputs.files import exists, local_path, read_text
from focused.inputs.lists import split_list
from focused.inputs.typed_urls import has_scheme, looks_like_url, typed_url, unwrap

logger = logging.getLogger(__name__)

Line = tuple[int, list[str]]
"""A line's number, and the URLs on it."""

_COMMENT = re.compile(r"(?:^|\s)#.*")
_MARKDOWN_LINK = re.compile(r"\[[^\[\]]*\]\((\S+)\)")
_LIST_MARK = re.compile(r"^\s*(?:[-*•]|\d+[.)])\s+")
_URL_HEADINGS = ("url", "urls", "seed", "seeds", "link", "links", "address", "website", "site")


def read_seeds(value: str) -> list[str]:
    """Return the URLs that `seeds` gives, each once, in order."""
    name = unwrap(value.strip())
    if _names_file(name):
        return _read_file(name)
    return list(dict.fromkeys(map(typed_url, split_list(value))))


def _names_file(name: str) -> bool:
    if "://" in name:
        return False
    if name.lower().endswith((".txt", ".csv", ".tsv")):
        return True
    return exists(name) and not local_path(name).is_dir()


def _read_file(name: str) -> list[str]:
    text = read_text(name)
    is_table = name.lower().endswith((".csv", ".tsv"))
    urls: list[str] = []
    passed_over = []
    for number, typed in _table_lines(text, name) if is_table else _text_lines(text):
        try:
            urls += map(typed_url, typed)
        except WrongCall as error:
            raise WrongCall(f"{name}, line {number}: {error}") from None
        if urls and not typed:  # a title or a heading comes before the first URL
            passed_over.append(number)
    if not urls:
        raise WrongCall(f"{name} lists no URL: write one on each line")
    if passed_over:
        numbers = ", ".join(map(str, passed_over[:10])) + (", …" if passed_over[10:] else "")
        logger.warning("%s: passed over lines without a URL: %s", name, numbers)
    return list(dict.fromkeys(urls))


def _text_lines(text: str) -> Iterator[Line]:
    for number, line in enumerate(text.split("\n"), 1):
        if line := _LIST_MARK.sub("", _COMMENT.sub("", line)).strip():
            yield number, _urls_in(line)


def _urls_in(line: str) -> list[str]:
    """Return a line's URLs. Beside other words, only a URL with a scheme or in front counts."""
    line = _MARKDOWN_LINK.sub(r" \1 ", line)
    items = [item.rstrip(";") for item in split_list(re.sub(r";(?=https?://)", " ", line))]
    if all(map(looks_like_url, items)):
        return items
    return [
        item
        for place, item in enumerate(items)
        if has_scheme(item) or (place == 0 and looks_like_url(item))
    ]


def _table_lines(text: str, name: str) -> Iterator[Line]:
    """Take the delimiter and the column that give the most URLs. A heading breaks a tie."""
    try:
        rows = max((_rows(text, delimiter) for delimiter in "\t;,"), key=_fit)
    except csv.Error as error:
        raise WrongCall(f"{name} cannot be read as CSV: {error}") from None
    filled = [cells for _, cells in rows]
    counts = Counter(place for cells in filled for place, cell in enumerate(cells) if _is_url(cell))
    headings = {
        place: _URL_HEADINGS.index(cell.lower())
        for cells in filled[:10]
        for place, cell in enumerate(cells)
        if cell.lower() in _URL_HEADINGS and place in counts
    }
    if not headings and all(all(map(_is_url, filter(None, cells))) for cells in filled):
        yield from _text_lines(text.replace('"', " "))
    elif counts:
        column = min(headings, key=headings.__getitem__) if headings else counts.most_common()[0][0]
        for number, cells in rows:
            # Where a list has one column, nobody quotes the commas of "Washington,_D.C."
            if column == 0 and len(filled[0]) == 1 and len(cells) > 1 and not _has_columns(filled):
                yield number, _urls_in(text.split("\n")[number - 1])
            else:
                yield number, [cell for cell in cells[column : column + 1] if looks_like_url(cell)]


def _rows(text: str, delimiter: str) -> list[tuple[int, list[str]]]:
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    rows = ((reader.line_num, [unwrap(cell) for cell in cells]) for cells in reader)
    return [(number, cells) for number, cells in rows if any(cells) and cells[0][:2] != "# "]


def _fit(rows: list[tuple[int, list[str]]]) -> tuple[int, int]:
    with_url = [cells for _, cells in rows if any(map(_is_url, cells))]
    in_columns = len(with_url) if _has_columns(with_url) else 0
    return in_columns, len(with_url)


def _has_columns(rows: list[list[str]]) -> bool:
    return 3 * sum(len(cells) > 1 for cells in rows) >= 2 * len(rows) > 0


def _is_url(cell: str) -> bool:
    return looks_like_url(cell) and len(cell.split()) == 1
