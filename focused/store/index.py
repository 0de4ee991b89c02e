"""The full-text index of a job's pages."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from focused.store.database import Database, placeholders

Words = tuple[str, str, str]
"""A page's title, headings and text, each as its tokens with spaces between."""

Phrase = Sequence[str]
"""Tokens that must stand in a row, within one of the three."""

WEIGHTS = (5, 2, 1)
"""What a match in each of the three counts for. A heading is also part of the text."""

_PART_LENGTH, _OVERLAP = 4_000_000, 10_000
_PART_IDS = 1 << 40
"""The row of a long text's nth part is its page's id plus n times this."""
_INSERT = "INSERT INTO words (rowid, title, headings, text) VALUES (?, ?, ?, ?)"

_Row = tuple[int, str, str, str]


@dataclass(frozen=True)
class Match:
    """What a page must hold: a phrase of every clause, and none of the exclusions."""

    clauses: Sequence[Sequence[Phrase]]
    """At least one clause, and at least one phrase in each."""
    exclusions: Sequence[Phrase] = ()
    languages: Sequence[str] = ()
    """The page's language must be one of these, if any are named."""


class Index(Protocol):
    def add(self, page_id: int, words: Words) -> None: ...

    def catch_up(self) -> bool:
        """Write some of what was added. Return whether a commit would now be quick."""

    def begin_again(self) -> None:
        """Prepare for every page to be added once more, with other words."""

    def search(self, match: Match, limit: int | None = None) -> list[tuple[int, float]]:
        """Return the id and the rank of each page that matches, highest rank first, ties by id.

        Pages that are hidden, gone or replaced are left out. A token is never read as syntax.
        """


class SqliteIndex:
    """Ranks by BM25.

    FTS5 writes a row in one go, which holds up the crawl. So a very long text is written in
    overlapping parts, and ranks by its best part for each clause.
    """

    def __init__(self, database: Database) -> None:
        self._database = database
        self._unwritten: list[_Row] = []
        self._long_texts: deque[Iterator[_Row]] = deque()

    def add(self, page_id: int, words: Words) -> None:
        """Other writes in between would make FTS5 start a new segment for every page."""
        if len(words[2]) > _PART_LENGTH:
            self._long_texts.append(_parts(page_id, *words))
        else:
            self._unwritten.append((page_id, *words))

    def catch_up(self) -> bool:
        while self._long_texts:
            if part := next(self._long_texts[0], None):
                self._database.run(_INSERT, part)
                return False
            self._long_texts.popleft()
        return True

    def begin_again(self) -> None:
        self._unwritten.clear()
        self._long_texts.clear()
        self._database.run("INSERT INTO words (words) VALUES ('delete-all')")

    def write(self) -> None:
        """Write the pages that were added. This must come before each commit."""
        rows, self._unwritten = self._unwritten, []
        if rows:
            self._database.run_many(_INSERT, rows)
        while self._long_texts:
            self._database.run_many(_INSERT, self._long_texts.popleft())

    def search(self, match: Match, limit: int | None = None) -> list[tuple[int, float]]:
        self.write()
        expression = " AND ".join(map(_any_of, match.clauses))
        if match.exclusions:
            expression = f"({expression}) NOT {_any_of(match.exclusions)}"
        found = self._ranked(expression, "id = words.rowid", match.languages, limit)
        if long_texts := self._search_parts(match):
            return sorted([*found, *long_texts.items()], key=lambda row: (-row[1], row[0]))[:limit]
        return found

    def _search_parts(self, match: Match) -> dict[int, float]:
        def holders(phrases: Iterable[Phrase]) -> dict[int, float]:
            join = f"words.rowid > {_PART_IDS} AND id = words.rowid % {_PART_IDS}"
            return dict(reversed(self._ranked(_any_of(phrases), join, match.languages)))

        ranks = holders(match.clauses[0])
        for clause in match.clauses[1:] if ranks else ():
            ranks = {
                page: ranks[page] + rank for page, rank in holders(clause).items() if page in ranks
            }
        excluded = holders(match.exclusions) if ranks and match.exclusions else {}
        return {page: rank for page, rank in ranks.items() if page not in excluded}

    def _ranked(
        self, expression: str, join: str, languages: Sequence[str], limit: int | None = None
    ) -> list[tuple[int, float]]:
        in_language = f"AND language IN ({placeholders(languages)})" if languages else ""
        return self._database.run(
            f"SELECT id, -bm25(words, ?, ?, ?) AS found FROM words CROSS JOIN pages ON {join} "
            f"WHERE words MATCH ? AND hidden = '' AND status != 'gone' {in_language} "
            "ORDER BY found DESC, id LIMIT ?",
            [*WEIGHTS, expression, *languages, -1 if limit is None else limit],
        )


def _parts(page_id: int, title: str, headings: str, text: str) -> Iterator[_Row]:
    """Cut between tokens. The parts overlap, so that a phrase stands whole in one of them."""
    for number, start in enumerate(range(0, len(text), _PART_LENGTH), 1):
        end = text.find(" ", start + _PART_LENGTH + _OVERLAP)
        part = text[text.rfind(" ", 0, start) + 1 : end if end >= 0 else None]
        yield page_id + number * _PART_IDS, title, headings, part
        title = headings = ""


def _any_of(phrases: Iterable[Phrase]) -> str:
    strings = (" ".join(phrase).replace('"', '""') for phrase in phrases)
    return "(" + " OR ".join(f'"{string}"' for string in strings) + ")"
