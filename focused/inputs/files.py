"""Read a file whatever program saved it, or say in one line why that failed."""

import csv
import io
import os
import re
from difflib import get_close_matches
from pathlib import Path

from turbohtml.detect import detect

from focused.errors import WrongCall

AnyPath = str | os.PathLike[str]

# A terminal's colour codes, and the byte order marks of files that were joined with `cat`.
_INVISIBLE = re.compile("\x1b\\[[0-9;]*m|\ufeff")
_OFFICE_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"{\\rtf")


def local_path(path: AnyPath) -> Path:
    """Return a path with `~` expanded, which a shell does not do after `name=`."""
    try:
        return Path(path).expanduser()
    except RuntimeError:  # "~$notes.txt" names no user's home
        return Path(path)


def exists(path: AnyPath) -> bool:
    """Whether there is such a file or folder. Any string may be asked about."""
    try:
        return bool(path) and local_path(path).exists()
    except (OSError, ValueError):
        return False


def missing(path: AnyPath) -> WrongCall:
    """Return the error for a path that leads nowhere, with the nearest name that does."""
    wanted = local_path(path)
    try:
        nearest = get_close_matches(wanted.name, [p.name for p in wanted.parent.iterdir()], 1, 0.8)
    except (OSError, ValueError):
        nearest = []
    hint = f"; did you mean {str(wanted.with_name(nearest[0]))!r}?" if nearest else ""
    return WrongCall(f"no such file or folder: {os.fspath(path)!r}{hint}")


def read_bytes(path: AnyPath) -> bytes:
    """Return a file's content."""
    try:
        return local_path(path).read_bytes()
    except (FileNotFoundError, NotADirectoryError, ValueError):
        raise missing(path) from None
    except OSError as error:
        raise WrongCall(f"cannot read {os.fspath(path)!r}: {error.strerror}") from None


def read_text(path: AnyPath) -> str:
    """Return a file's text, with `\\n` line ends."""
    data = read_bytes(path)
    text = data.decode(detect(data).codec or "ascii").rstrip("\0\x1a")  # an empty file has no codec
    if data.startswith(_OFFICE_SIGNATURES) or "\0" in text:
        raise WrongCall(
            f"{os.fspath(path)!r} is not a text file: save it as plain text or CSV, in UTF-8"
        )
    return _INVISIBLE.sub("", text).replace("\r\n", "\n").replace("\r", "\n")


def read_rows(text: str, delimiter: str) -> list[tuple[int, list[str]]]:
    """Return the line number and cells of each row of a table. Raise csv.Error if it is none."""
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    return [(reader.line_num, cells) for cells in reader]
