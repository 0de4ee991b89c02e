"""A site's pages as documents, parsed once and kept on disk beside the sites."""

import pickle
import sqlite3
from functools import cache
from hashlib import sha256
from pathlib import Path

import focused.extract
from benchmarks.testweb import CACHE, Site
from focused.extract import Document, read_page


def document_of(site: Site, origin: str, path: str) -> Document:
    name = f"{site.folder.name} {origin}{path}"
    if row := _database().execute("SELECT pickle FROM pages WHERE name = ?", [name]).fetchone():
        kept: Document = pickle.loads(row[0])
        return kept
    document = read_page(site.read(path) or b"", origin + path, "text/html; charset=utf-8")
    _database().execute("INSERT OR IGNORE INTO pages VALUES (?, ?)", [name, pickle.dumps(document)])
    return document


@cache
def _database() -> sqlite3.Connection:
    """Open the cache for the parser as it is now, so that a change to it is never hidden."""
    folder = Path(focused.extract.__file__).parent
    parts = ("document", "furniture", "html", "outline", "tree")
    version = sha256(b"".join((folder / f"{part}.py").read_bytes() for part in parts)).hexdigest()
    file = CACHE / f"parsed-{version[:12]}.sqlite"
    for stale in set(CACHE.glob("parsed-*.sqlite")) - {file}:
        stale.unlink()
    database = sqlite3.connect(file, isolation_level=None, timeout=60)
    database.execute("PRAGMA synchronous = OFF")
    database.execute("PRAGMA journal_mode = MEMORY")
    database.execute("CREATE TABLE IF NOT EXISTS pages (name TEXT PRIMARY KEY, pickle BLOB)")
    return database
