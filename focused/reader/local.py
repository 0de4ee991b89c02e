"""The reader that runs on the CPU: one small model checks conditions, another finds answers."""

import atexit
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property

import numpy as np
from tokenizers import Tokenizer, Truncation

from focused.extract import Document
from focused.reader.answers import Extraction
from focused.reader.passages import Passages
from focused.reader.reader import Answer, Finding, Reader, ReaderError
from focused.scorers.scorer import logistic
from focused.text.embeddings import tidy
from focused.text.model_files import ModelFiles, first_line
from focused.topic.conditions import Condition
from focused.utils.memory import release_free_memory

JUDGING_MODEL = "MoritzLaurer/deberta-v3-base-zeroshot-v2.0"
ANSWERING_MODEL = "deepset/tinyroberta-squad2"

_MEETS, _EXCLUDED = -3.0, 1.5
"""The log-odds that a claim must reach. A page seldom says outright what it is, so doubt counts
for the page both times. Chosen on the fitted tasks of benchmarks/qualifiers."""
_SPREAD = 1.5
"""The log-odds in which the odds of a page's fitting grow e-fold."""

_CONFIRMED, _CONFIRMING_PASSAGES = 1.0, 2
"""A cell says yes or no only if one passage does, by these log-odds."""

_JUDGED_CHARACTERS, _MATCHES = 480, 2
_MOST_TOKENS = 384
_YES_OR_NO = re.compile(
    r"(?i)(is|are|was|were|do|does|did|has|have|can|could|will|must|may) "
    r"((?:the|this|an?) \S+|\S+) (.+)"
)

_COMPUTING = threading.Lock()
"""Python waits for this as it exits, since a thread that is then inside a model aborts it."""
atexit.register(_COMPUTING.acquire)


class LocalReader(Reader):
    """Each model is downloaded and loaded when it is first needed."""

    def __init__(self, model: str = "") -> None:
        self._judging_model = model or JUDGING_MODEL
        self.name = f"the local model {self._judging_model}"
        self.name += "" if model else " (a download of 380 MB at its first use)"

    @property
    def answering_name(self) -> str:
        return f"the local model {ANSWERING_MODEL}"

    def prepare(self) -> None:
        _ = self._entailment

    def judge(self, page: Document, subject: str, condition: Condition | None) -> Finding:
        """Check the condition's claim, which names the subject itself where that matters."""
        assert condition is not None
        passages = Passages(page, condition.words)
        # What a page is about shows in its opening. A mention further down must not rule it out.
        least, matches = (_EXCLUDED, 0) if condition.is_exclusion else (_MEETS, _MATCHES)

        def margin(*sentences: str) -> float:
            text = f"{passages.title}\n{' '.join(sentences)}"
            return self._entailment(text, condition.claim) - least

        holds = margin(*passages.excerpt(_JUDGED_CHARACTERS, matches))
        # A sentence is evidence only if the claim follows from it alone.
        candidates = dict.fromkeys([*passages.best(1), passages.lead] if holds > 0 else ())
        evidence = next((each for each in candidates if each and margin(each) > 0), "")
        fits = -holds if condition.is_exclusion else holds
        return Finding(fits > 0, logistic(fits / _SPREAD), evidence)

    def answer(
        self, page: Document, question: str, fits: Callable[[str], bool] = bool
    ) -> Answer | None:
        extraction, passages = self._extraction, Passages(page, question)
        with _COMPUTING:
            span = extraction.best(question, passages, fits)
        if span is None or span.passage not in page.text:
            return None
        return Answer(span.words, span.passage, logistic(span.margin))

    def confirm(self, page: Document, question: str) -> Answer | None:
        passages = Passages(page, question)
        for passage in passages.best(_CONFIRMING_PASSAGES):
            text = f"{passages.title}\n{passages.spelt_out(passage)}"
            yes, no = (self._entailment(text, claim) for claim in _claims(question))
            if max(yes, no) > _CONFIRMED:
                return Answer("yes" if yes > no else "no", passage, logistic(max(yes, no)))
        return None

    @cached_property
    def _entailment(self) -> "_Entailment":
        with _loading(self._judging_model):
            return _Entailment(ModelFiles(self._judging_model))

    @cached_property
    def _extraction(self) -> Extraction:
        with _loading(ANSWERING_MODEL):
            return Extraction(ModelFiles(ANSWERING_MODEL))


class _Entailment:
    """Gives the log-odds that a claim follows from a text."""

    def __init__(self, files: ModelFiles) -> None:
        from focused.reader.deberta import Deberta

        labels = files.settings("config.json").get("id2label", {})
        entailed = [int(at) for at, label in labels.items() if label.lower() == "entailment"]
        if not entailed:
            raise ReaderError(f"model {files.name!r} is not trained for entailment (NLI)")
        self._label = entailed[0]
        self._network = Deberta(files)
        self._encode = _Encoder(files)

    def __call__(self, text: str, claim: str) -> float:
        with _COMPUTING:
            logits = self._network.logits(self._encode(text, claim))
        return float(logits[self._label] - np.logaddexp.reduce(np.delete(logits, self._label)))


class _Encoder:
    """Turns a pair of texts into token ids. A `[SEP]` in them is read as text."""

    def __init__(self, files: ModelFiles) -> None:
        self.tokenizer = Tokenizer.from_file(files.require("tokenizer.json")).compile()

    def __call__(self, first: str, second: str) -> list[int]:
        return self.tokenizer.encode(
            (tidy(first), tidy(second)),
            encode_special_tokens=True,
            padding=None,
            truncation=Truncation(_MOST_TOKENS),
        ).ids


def _claims(question: str) -> tuple[str, str]:
    """Return what "yes" would say, and what "no" would: "Is it free?" gives "It is free."."""
    words = question.rstrip("? ")
    verb, subject, rest = ("is", "it", words)
    if parts := _YES_OR_NO.fullmatch(words):
        verb, subject, rest = parts.groups()
    opening = f"{subject[0].upper()}{subject[1:]} {verb.lower()}"
    return f"{opening} {rest}.", f"{opening} not {rest}."


@contextmanager
def _loading(model: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # each library has its own errors for a damaged file
        cause = first_line(error)
        named = cause if repr(model) in cause else f"model {model!r} cannot be loaded: {cause}"
        raise ReaderError(named) from error
    release_free_memory()
