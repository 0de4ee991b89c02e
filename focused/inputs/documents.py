"""Read the files and folders that hold examples or a corpus."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator
from email import message_from_bytes
from pathlib import Path

from w3lib.encoding import html_to_unicode

from focused.errors import WrongCall
from focused.extract import ContentOptions, Document, Unreadable, read_page
from focused.inputs.files import AnyPath, exists, local_path, missing, read_bytes
from focused.inputs.markdown_documents import read_markdown

logger = logging.getLogger(__name__)

MAX_FILE_SIZE = 100 * 2**20

_HTML = (".html", ".htm", ".xhtml", ".shtml")
_MARKDOWN = (".md", ".markdown")
_WEB_ARCHIVES = (".mht", ".mhtml")
_JUNK_NAMES = ("thumbs.db", "desktop.ini", "__macosx", "__pycache__", "icon\r")
_NO_DOCUMENTS = (".css", ".js", ".svg", ".url", ".webloc", ".lnk", ".bak", ".tmp", ".rtf", ".json")
# Browsers name the folder of a saved page's images and scripts in the user's language.
_ASSET_FOLDERS = ("_files", ".files", "-Dateien", "_fichiers", "_archivos", "_bestanden", "_file")

_PassedOver = defaultdict[str, list[Path]]


def read_documents(
    paths: Iterable[AnyPath], options: ContentOptions | None = None
) -> Iterator[Document]:
    """Yield each file once. One that is named must be readable; in a folder it is passed over."""
    seen: set[Path] = set()
    for name in paths:
        if not exists(name):
            raise missing(name)
        path = local_path(name)
        if path.is_dir():
            yield from _read_folder(path, seen, options)
        elif _is_new(path, seen):
            try:
                yield _read_file(path, options)
            except Unreadable as error:
                raise WrongCall(
                    f"{path} cannot be used ({error}): give HTML, text, Markdown or PDF"
                ) from None


def _read_folder(
    folder: Path, seen: set[Path], options: ContentOptions | None
) -> Iterator[Document]:
    passed_over: _PassedOver = defaultdict(list)
    has_documents = folder.resolve() in seen
    for path in _files(folder, seen, passed_over):
        try:
            if _is_new(path, seen):
                yield _read_file(path, options)
            has_documents = True
        except Unreadable as error:
            passed_over[str(error)].append(path)
        except WrongCall:
            passed_over["unreadable"].append(path)
    if not has_documents:
        raise WrongCall(f"{folder} holds no HTML, text, Markdown or PDF file")
    for reason, paths in passed_over.items():
        names = ", ".join(path.name for path in paths[:3])
        more = f" and {len(paths) - 3:,} more" if paths[3:] else ""
        logger.warning("%s: passed over %s%s (%s)", folder, names, more, reason)


def _files(folder: Path, seen: set[Path], passed_over: _PassedOver) -> Iterator[Path]:
    if not _is_new(folder, seen):  # a link may lead back to a folder above
        return
    try:
        entries = sorted(folder.iterdir())
    except OSError:
        passed_over["unreadable"].append(folder)
        return
    pages = {entry.stem for entry in entries if entry.suffix.lower() in _HTML}
    for entry in entries:
        name = entry.name
        if name.startswith((".", "~$")) or name.endswith("~") or name.lower() in _JUNK_NAMES:
            passed_over["hidden or made by the system"].append(entry)
        elif entry.is_dir():
            if any(name.endswith(end) and name[: -len(end)] in pages for end in _ASSET_FOLDERS):
                passed_over["a saved page's images and scripts"].append(entry)
            else:
                yield from _files(entry, seen, passed_over)
        elif entry.is_file() and entry.suffix.lower() not in _NO_DOCUMENTS:
            yield entry
        else:
            passed_over["not a document"].append(entry)


def _is_new(path: Path, seen: set[Path]) -> bool:
    size = len(seen)
    seen.add(path.resolve())
    return len(seen) > size


def _read_file(path: Path, options: ContentOptions | None) -> Document:
    if path.stat().st_size > MAX_FILE_SIZE:
        raise Unreadable(f"over {MAX_FILE_SIZE // 2**20} MB")
    data, suffix = read_bytes(path), path.suffix.lower()
    if data.startswith(b"{\\rtf"):
        raise Unreadable("RTF")
    content_type = "text/html" if suffix in _HTML else "application/pdf" if suffix == ".pdf" else ""
    if suffix in _WEB_ARCHIVES:
        data, content_type = _first_page(data)
    elif suffix in _MARKDOWN or (suffix == ".txt" and not _starts_with_tag(data)):
        content_type = "text/plain"
    url = path.absolute().as_uri()
    document = read_page(data, url, content_type, options)
    if suffix in _MARKDOWN:
        document = read_markdown("\n".join(html_to_unicode(None, data)[1].splitlines()) + "\n")
        document.url = url
    return document


def _starts_with_tag(data: bytes) -> bool:
    return html_to_unicode(None, data[:200])[1].lstrip().startswith("<")


def _first_page(archive: bytes) -> tuple[bytes, str]:
    """Return the HTML of a page that was saved as a single file."""
    for part in message_from_bytes(archive).walk():
        body = part.get_payload(decode=True)
        if part.get_content_type() == "text/html" and isinstance(body, bytes):
            return body, str(part["Content-Type"])
    raise Unreadable("no page in the archive")
