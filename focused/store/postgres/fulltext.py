"""Full-text search in PostgreSQL, with the tokens and the BM25 of SQLite's FTS5.

`tsvector` would not do: it forgets positions past the 16,383rd word, and ranks without IDF.
"""

import re
from collections import Counter
from itertools import chain
from operator import mul
from typing import Any

from focused.store.database import Database
from focused.store.index import WEIGHTS, Match, Phrase, Words

_K1, _B = 1.2, 0.75
_LEAST_IDF = 1e-6
_TOKEN = re.compile(r"([0-9A-Za-z+#\x80-\U0010ffff]{1,200})[0-9A-Za-z+#\x80-\U0010ffff]*")
"""Only the start of a very long token counts, since an index entry has a limit."""
_COLUMNS = ("title", "headings", "text")


class PostgresIndex:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, page_id: int, words: Words) -> None:
        parts = [_TOKEN.findall(part) for part in words]
        counts = Counter(chain.from_iterable(map(mul, parts, WEIGHTS)))
        repeats = "".join(f" {token}={count}" for token, count in counts.items() if count > 1)
        self._database.run(
            "INSERT INTO words VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (page) DO UPDATE "
            "SET (tokens, title, headings, text, repeats) = "
            "(excluded.tokens, excluded.title, excluded.headings, excluded.text, excluded.repeats)",
            [page_id, sum(map(len, parts)), *map(_spaced, parts), repeats],
        )

    def catch_up(self) -> bool:
        return True

    def begin_again(self) -> None:
        """`add` replaces a page's words, so a search misses no page meanwhile."""

    def search(self, match: Match, limit: int | None = None) -> list[tuple[int, float]]:
        [(pages, mean_length)] = self._database.run("SELECT count(*), avg(tokens) FROM words")
        if not mean_length:
            return []
        sql = _Sql()
        parts = [*match.clauses, match.exclusions]
        # OFFSET keeps the planner from computing a frequency again wherever it is named.
        ranks = " UNION ALL ".join(
            f"SELECT page, {number} AS part, {_bm25(pages, mean_length)} AS rank "
            f"FROM ({sql.holders(phrase)} OFFSET 0) holders WHERE frequency > 0"
            for number, part in enumerate(parts)
            for phrase in part
        )
        has_parts = " AND ".join(
            f"bool_or(part = {number}) = {number < len(match.clauses)}"
            for number in range(len(parts))
        )
        shown = "hidden = '' AND status != 'gone'"
        if match.languages:
            shown += f" AND language = ANY({sql.value([*match.languages])}::text[])"
        # The matches are sorted first, so that no more pages are looked up than the limit takes.
        return self._database.run(
            f"SELECT page, found FROM (SELECT page, sum(rank) AS found FROM ({ranks}) ranks "
            f"GROUP BY page HAVING {has_parts} ORDER BY found DESC, page OFFSET 0) matching "
            f"WHERE (SELECT {shown} FROM pages WHERE id = page) "
            f"ORDER BY found DESC, page LIMIT {sql.value(limit)}",
            sql.values,
        )


class _Sql:
    """Writes queries of `words`, and gathers their values."""

    def __init__(self) -> None:
        self.values: list[Any] = []

    def value(self, value: Any) -> str:
        self.values.append(value)
        return f"${len(self.values)}"

    def holders(self, phrase: Phrase) -> str:
        """Select the pages with all of a phrase's tokens, and the phrase's weighted frequency."""
        if not (tokens := _TOKEN.findall(" ".join(phrase))):
            return "SELECT page, tokens, 0 AS frequency FROM words WHERE false"
        frequency = self._counted_in_text(_spaced(tokens))
        if len(tokens) == 1:
            count = f"split_part(split_part(repeats, {self.value(f' {tokens[0]}=')}, 2), ' ', 1)"
            frequency = (
                f"CASE WHEN repeats IS NULL THEN {frequency} "
                f"ELSE greatest(('0' || {count})::int, 1) END"
            )
        return (
            f"SELECT page, tokens, {frequency} AS frequency FROM words "
            f"WHERE terms({', '.join(_COLUMNS)}) @> {self.value(tokens)}::text[]"
        )

    def _counted_in_text(self, wanted: str) -> str:
        """Count by what cutting all occurrences out would save."""
        text = self.value(wanted)
        saved = " + ".join(
            f"{weight} * (octet_length({column}) - octet_length(replace({column}, {text}, '')))"
            for weight, column in zip(WEIGHTS, _COLUMNS, strict=True)
        )
        return f"({saved}) / octet_length({text}::text)"


def _bm25(pages: int, mean_length: float) -> str:
    """Return the rank of a row among all those that hold one phrase."""
    holders = "count(*) OVER ()::float8"
    idf = f"greatest(ln(({pages} - {holders} + 0.5) / ({holders} + 0.5)), {_LEAST_IDF})"
    damping = f"{_K1} * ({1 - _B} + {_B} * tokens::float8 / {mean_length})"
    return f"{idf} * {_K1 + 1} * frequency / (frequency + {damping})"


def _spaced(tokens: list[str]) -> str:
    return f" {'  '.join(tokens)} " if tokens else ""
