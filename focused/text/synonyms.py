"""The user's equivalence classes, as they come out in one language."""

from collections.abc import Iterable, Iterator, Sequence

from focused.text.lexicon import Tokens


class Synonyms:
    """Classes of token sequences. Classes that share a member are one class."""

    def __init__(self, classes: Iterable[Iterable[Tokens]]) -> None:
        self._classes: dict[Tokens, list[Tokens]] = {}
        for members in classes:
            self._add([member for member in members if member])
        self._lengths: dict[str, list[int]] = {}
        for member in sorted(self._classes, key=len, reverse=True):
            lengths = self._lengths.setdefault(member[0], [])
            if len(member) not in lengths:
                lengths.append(len(member))

    def __bool__(self) -> bool:
        return bool(self._classes)

    def equals(self, tokens: Tokens) -> list[Tokens]:
        """Return the other members of a sequence's class."""
        return [member for member in self._classes.get(tokens, ()) if member != tokens]

    def rewordings(self, tokens: Tokens) -> Iterator[Tokens]:
        """Yield the sequence with one member in it replaced, in every way."""
        for start in range(len(tokens)):
            for end in self._ends(tokens, start):
                for other in self.equals(tokens[start:end]):
                    yield tokens[:start] + other + tokens[end:]

    def unify(self, tokens: Sequence[str]) -> list[str]:
        """Replace each member by the first of its class, taking the longest that fits."""
        unified: list[str] = []
        done = 0
        for start in [place for place, token in enumerate(tokens) if token in self._lengths]:
            if start >= done and (end := next(self._ends(tokens, start), None)):
                unified += tokens[done:start]
                unified += self._classes[tuple(tokens[start:end])][0]
                done = end
        unified += tokens[done:]
        return unified

    def _ends(self, tokens: Sequence[str], start: int) -> Iterator[int]:
        for length in self._lengths.get(tokens[start], ()):
            end = start + length
            if end <= len(tokens) and tuple(tokens[start:end]) in self._classes:
                yield end

    def _add(self, members: list[Tokens]) -> None:
        known = [other for member in members for other in self._classes.get(member, ())]
        merged = list(dict.fromkeys(known + members))
        self._classes.update(dict.fromkeys(merged, merged))
