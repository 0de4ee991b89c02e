"""The syntax of a keyword query."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple, NoReturn

from focused.errors import WrongCall

MAX_WORDS = 500

_QUOTES = '"“”„«»「」＂'
_SYMBOL = re.compile(
    rf"""(?P<minus>(?<![^\s(（,])[-−–](?=[^\s\-−–)）,]))
    | (?P<open>[(（]) | (?P<close>[)）])
    | [{_QUOTES}](?P<phrase>[^{_QUOTES}]*)[{_QUOTES}] | (?P<quote>[{_QUOTES}])
    | (?P<word>(?:[^\s(（)）{_QUOTES},;、，]|(?<=\d),(?=\d)|(?<=\w)\(\))+)""",
    re.VERBOSE,
)
_OPERATORS = {"AND": "and", "&&": "and", "OR": "or", "|": "or", "||": "or", "NOT": "minus"}


class Item(NamedTuple):
    """A word or a phrase, as it was typed."""

    text: str
    quoted: bool = False

    def __str__(self) -> str:
        return f'"{self.text}"' if self.quoted else self.text


@dataclass
class Syntax:
    """What a query says: clauses of alternatives, and what must not occur."""

    clauses: list[list[Item]] = field(default_factory=list)
    exclusions: list[Item] = field(default_factory=list)


def parse(query: str) -> Syntax:
    """Read a query. Raise WrongCall, with the place, where it has no clear meaning."""
    return _Parser(query).parse()


def has_operator(query: str) -> bool:
    """Whether a query has a bracket, a quote, a minus, AND, OR or NOT."""
    return any(_symbol(match).kind != "word" for match in _SYMBOL.finditer(query))


def plain_words(query: str) -> Syntax:
    """Read a query as words alone, which cannot fail."""
    words = re.findall(rf"[^\s(（)）{_QUOTES},;]+", query)
    return Syntax([[Item(word)] for word in words[:MAX_WORDS]])


class _Symbol(NamedTuple):
    kind: str
    text: str
    column: int


class _Parser:
    def __init__(self, query: str) -> None:
        if len(query.split()) > MAX_WORDS:
            raise WrongCall(f"query has over {MAX_WORDS} words: give a long text as examples=FILE")
        symbols = [_symbol(match) for match in _SYMBOL.finditer(query)]
        self._rest = [_Symbol("end", "", len(query) + 1), *reversed(symbols)]

    def parse(self) -> Syntax:
        syntax = Syntax()
        while self._next != "end":
            if self._next == "and":
                self._operator(has_left_side=bool(syntax.clauses or syntax.exclusions))
            if self._next == "minus":
                self._operator(has_left_side=True)
                syntax.exclusions += self._operand()
                if self._next == "or":
                    _fail(self._rest[-1], "follows an exclusion: write -a -b to exclude both")
                continue
            clause = self._operand()
            while self._next == "or":
                self._operator(has_left_side=True)
                clause += self._operand()
            syntax.clauses.append(clause)
        return syntax

    @property
    def _next(self) -> str:
        return self._rest[-1].kind

    def _operator(self, has_left_side: bool) -> None:
        operator = self._rest.pop()
        if not has_left_side:
            _fail(operator, "needs a word before it")
        if self._next in ("end", "close", "and", "or"):
            _fail(operator, "needs a word after it")

    def _operand(self) -> list[Item]:
        """Read a word, a phrase or a group. A group within a group only adds alternatives."""
        items: list[Item] = []
        opened: list[_Symbol] = []
        while True:
            if self._next == "or" and items:
                self._operator(has_left_side=True)
            symbol = self._rest.pop()
            match symbol.kind:
                case "word" | "phrase":
                    items.append(_item(symbol))
                case "open" if self._next == "close":
                    _fail(symbol, "opens an empty group")
                case "open":
                    opened.append(symbol)
                case "close" if opened:
                    opened.pop()
                case "close":
                    _fail(symbol, "closes nothing")
                case "end":
                    _fail(opened[-1], "is never closed")
                case "quote":
                    _fail(symbol, "is never closed")
                case "minus":
                    _fail(symbol, "cannot be one of several alternatives: let it stand alone")
                case "and" if opened:
                    _fail(symbol, "stands in a group, which any one of its words satisfies")
                case _:
                    _fail(symbol, "needs a word before it")
            if not opened:
                return items


def _symbol(match: re.Match[str]) -> _Symbol:
    kind = str(match.lastgroup)
    if kind == "word":
        return _Symbol(_OPERATORS.get(match[0], kind), match[0], match.start() + 1)
    return _Symbol(kind, match[0], match.start() + 1)


def _item(symbol: _Symbol) -> Item:
    if symbol.kind == "word":
        return Item(symbol.text)
    if not (words := symbol.text[1:-1].split()):
        _fail(symbol._replace(text=symbol.text[0]), "opens an empty phrase")
    return Item(" ".join(words), quoted=True)


def _fail(symbol: _Symbol, problem: str) -> NoReturn:
    raise WrongCall(f"query: the {symbol.text!r} at character {symbol.column} {problem}")
