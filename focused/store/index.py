"""The full-text index of a job's pages."""

from typing import Protocol

from focused.store.database import Database

Words = tuple[str, str, str]
"""A page's title, headings and text, each as its tokens with spaces between."""


class Index(Protocol):
    def add(self, page_id: int, words: Words) -> None: ...


class SqliteIndex:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, page_id: int, words: Words) -> None:
        self._database.run(
            "INSERT INTO words (rowid, title, headings, text) VALUES (?, ?, ?, ?)",
            (page_id, *words),
        )
