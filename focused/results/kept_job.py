"""A job, opened to be read. A crawl may be writing to it meanwhile."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from focused.errors import WrongCall
from focused.scorers import Query, snapshot
from focused.store import Store
from focused.store.database import Row
from focused.store.index import Match
from focused.store.record import FIELDS
from focused.text import Analyzer

_ROWS_AT_ONCE = 5000


class KeptJob:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.arguments: dict[str, str] = store.fact("arguments") or {}
        if not self.arguments:
            raise WrongCall(f"the job {store.name} has not begun to crawl")

    @cached_property
    def topic_parts(self) -> dict[str, Any]:
        """The arguments of `Topic`. Building one could train a model, or need a user's code."""
        return snapshot.load(self.store.fact("topic"))

    @cached_property
    def analyzer(self) -> Analyzer:
        """The analyzer that the index was made with."""
        analyzer: Analyzer = self.topic_parts["analyzer"]
        return analyzer

    @cached_property
    def languages(self) -> list[str]:
        rows = self.store.database.run("SELECT DISTINCT language FROM pages")
        return sorted(language for (language,) in rows if language)

    def read_query(self, text: str) -> Query:
        """Read any text as a query for the index."""
        only_language = self.languages[0] if len(self.languages) == 1 else None
        return Query(text, self.analyzer, language=only_language, lenient=True)

    def matches(self, query: Query) -> list[Match]:
        """Return what a query asks of the index: once for each way that languages stem it."""
        readers: dict[tuple[Any, Any], list[str]] = {}
        for language in self.languages:
            pattern = query.pattern(language)
            if pattern.clauses and all(pattern.clauses):
                readers.setdefault((pattern.clauses, pattern.exclusions), []).append(language)
        return [
            Match(clauses, exclusions, () if languages == self.languages else languages)
            for (clauses, exclusions), languages in readers.items()
        ]

    def rows(self, columns: str) -> Iterator[Row]:
        """Yield the id and some short columns of every page, without holding them all."""
        query = f"SELECT id, {columns} FROM pages WHERE id > ? ORDER BY id LIMIT ?"
        last = 0
        while rows := self.store.database.run(query, [last, _ROWS_AT_ONCE]):
            yield from rows
            last = rows[-1][0]

    def has_bodies(self) -> bool:
        return bool(
            self.store.database.run("SELECT 1 FROM contents WHERE reply IS NOT NULL LIMIT 1")
        )

    def added_fields(self) -> list[str]:
        """Return the fields that a user's pipelines gave to any page, beyond the usual ones."""
        query = "SELECT page FROM contents WHERE amended IS NOT NULL"
        pages = self.store.pages.by_ids([page_id for (page_id,) in self.store.database.run(query)])
        return sorted({name for page in pages for name in page.fields()} - {*FIELDS})
