"""Subject, verb and object, from the dependency tree of an English sentence."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from spacy.tokens import Span, Token

_SUBJECTS = ("nsubj", "nsubjpass")
_MODIFIERS = ("compound", "amod", "nummod", "nmod", "poss")
_NEGATIONS = ("no", "not", "never", "neither", "nor")
_MODALS = ("can", "could", "may", "might", "must", "should", "would")
_RARELY = ("rarely", "seldom", "hardly", "scarcely")
_CONDITIONS = ("if", "unless", "whether")
_DENIALS = ("deny", "doubt", "dispute", "false", "untrue", "myth", "wonder", "ask")
_RELATIVE_PRONOUNS = ("who", "whom", "which", "that")
_MOST_CONJUNCTS = 6
# In tokens. What is longer is a list or a table, of which the parser makes nonsense.
_LONGEST_SENTENCE, _LONGEST_HEADLINE = 70, 15


class Triple(NamedTuple):
    """A clause in the active voice. Its verb is in the base form, with any negation: "not eat"."""

    subject: str
    verb: str
    object: str


def triples_of(sentence: Span) -> list[Triple]:
    """Return what a sentence asserts. Questions and conditions assert nothing."""
    text = sentence.text.rstrip(" \"'”)")
    longest = _LONGEST_SENTENCE if text.endswith((".", "!")) else _LONGEST_HEADLINE
    if text.endswith("?") or len(sentence) > longest:
        return []
    verbs = [token for token in sentence if token.pos_ in ("VERB", "AUX") and _is_asserted(token)]
    return list(dict.fromkeys(triple for verb in verbs for triple in _triples(verb)))


def _triples(verb: Token) -> Iterator[Triple]:
    subjects = _subjects(verb)
    if agents := _children(verb, "agent"):
        # "Fish are eaten by herons" says what "herons eat fish" does.
        subjects, objects = _children(agents[0], "pobj"), [("", each) for each in subjects]
    elif _is_passive(verb):
        return  # nobody is named as the doer
    else:
        objects = _objects(verb)
    for first_subject, (preposition, first_object) in product(subjects, objects):
        for subject, thing in product(_conjuncts(first_subject), _conjuncts(first_object)):
            negations = [_is_negated(verb), _is_denied(subject), _is_denied(thing)]
            words = [*_verb_words(verb, is_negated=sum(negations) % 2 == 1), preposition]
            parts = _phrase(subject), " ".join(filter(None, words)), _phrase(thing)
            if all(parts):
                yield Triple(*parts)


def _is_asserted(verb: Token) -> bool:
    if any(mark.lower_ in _CONDITIONS for mark in _children(verb, "mark")):
        return False
    if verb.dep_ == "conj":
        return _is_asserted(verb.head)
    if verb.dep_ in ("ccomp", "acl") and _children(verb, *_SUBJECTS):
        frame = [verb.head, *_children(verb.head, "acomp", "attr")]
        is_denied = any(each.lemma_ in _DENIALS for each in frame)
        is_reported = verb.i > verb.head.i  # and not just the first of two main clauses
        return not (is_reported and (is_denied or _is_negated(verb.head)))
    return verb.dep_ not in ("aux", "auxpass")


def _subjects(verb: Token) -> list[Token]:
    if own := _children(verb, *_SUBJECTS):
        return [_antecedent(each, verb) for each in own]
    if verb.dep_ == "conj":
        return _subjects(verb.head)  # "herons wade and catch fish"
    if verb.dep_ == "acl" and _children(verb, "agent"):
        return [verb.head]  # "a nest built by herons"
    return []


def _objects(verb: Token) -> list[tuple[str, Token]]:
    """Return the verb's objects. Without any, those of its first preposition serve."""
    if direct := _children(verb, "dobj", "attr", "acomp"):
        return [("", _antecedent(each, verb)) for each in direct]
    if _children(verb, "ccomp", "xcomp"):
        return []
    prepositions = [each for each in _children(verb, "prep") if each.i > verb.i][:1]
    return [(each.lower_, noun) for each in prepositions for noun in _children(each, "pobj")]


def _antecedent(noun: Token, verb: Token) -> Token:
    is_relative = verb.dep_ == "relcl" and noun.lower_ in _RELATIVE_PRONOUNS
    return verb.head if is_relative else noun


def _conjuncts(first: Token) -> list[Token]:
    later = [each for each in first.conjuncts if each.i > first.i and each.pos_ != "VERB"]
    return [first, *later][:_MOST_CONJUNCTS]


def _shares_auxiliary(verb: Token) -> bool:
    """Whether a verb goes on with the one before it: "do not eat or drink", "is seen and heard"."""
    if verb.dep_ != "conj" or _children(verb, *_SUBJECTS, "aux", "auxpass"):
        return False
    return not any(each.lower_ == "but" for each in _children(verb.head, "cc"))


def _is_passive(verb: Token) -> bool:
    if _children(verb, "nsubjpass", "auxpass"):
        return True
    return verb.dep_ == "conj" and verb.tag_ == "VBN" and _is_passive(verb.head)


def _is_negated(verb: Token) -> bool:
    for child in _children(verb, "neg", "advmod", "preconj"):
        words = [each.norm_ for each in child.subtree]
        is_not_only = verb.doc[child.i : child.i + 2].text.lower() in ("not only", "not just")
        if (child.norm_ in _NEGATIONS or words == ["no", "longer"]) and not is_not_only:
            return "only" not in words
    if verb.dep_ == "conj" and any(each.lower_ == "nor" for each in _children(verb.head, "cc")):
        return True
    joined_by_or = any(each.lower_ == "or" for each in _children(verb.head, "cc"))
    return (
        _shares_auxiliary(verb) and (joined_by_or or verb.tag_ == "VB") and _is_negated(verb.head)
    )


def _is_denied(noun: Token) -> bool:
    """Whether a noun is negated: "no heron", "neither fish nor frogs", "fish but not seeds"."""
    markers = _children(noun, "det", "preconj", "neg")
    before = noun.doc[max(noun.left_edge.i - 1, 0)]
    if noun.dep_ == "conj" and before.lower_ == "not":
        return True
    if any(
        each.lower_ in _NEGATIONS and each.nbor().lower_ != "only"
        for each in markers
        if each.i < noun.i
    ):
        return True
    joins_by_but = any(each.lower_ == "but" for each in _children(noun.head, "cc"))
    return noun.dep_ == "conj" and not joins_by_but and _is_denied(noun.head)


def _verb_words(verb: Token, is_negated: bool) -> list[str]:
    auxiliaries = _children(verb.head if _shares_auxiliary(verb) else verb, "aux")
    return [
        *(each.norm_ for each in auxiliaries if each.norm_ in _MODALS),
        *(["not"] if is_negated else []),
        *(each.lower_ for each in _children(verb, "advmod") if each.lower_ in _RARELY),
        verb.lemma_.lower(),
        *(each.lower_ for each in _children(verb, "prt")),
    ]


def _phrase(noun: Token) -> str:
    """Return a noun with its modifiers and its "of" phrase, but without its article."""
    if noun.tag_ in ("WDT", "WP", "DT", "EX"):
        return ""
    modifiers = [each for each in noun.lefts if each.dep_ in _MODIFIERS]
    start, end = min((each.left_edge.i for each in modifiers), default=noun.i), noun.i
    for preposition in _children(noun, "prep"):
        if preposition.i == noun.i + 1 and (preposition.lower_ == "of" or noun.pos_ == "ADJ"):
            end = max((each.i for each in _children(preposition, "pobj")), default=end)
    return " ".join(noun.doc[start : end + 1].text.split())


def _children(token: Token, *relations: str) -> list[Token]:
    return [child for child in token.children if child.dep_ in relations]
