"""A topic as bytes, so that a job does not depend on the user's files."""

from __future__ import annotations

import hashlib
import json
import zlib
from typing import TYPE_CHECKING, Any

from focused.errors import WrongCall
from focused.extract import Document
from focused.text import Analyzer, CorpusTable

if TYPE_CHECKING:
    from focused.scorers.topic import Topic

VERSION = 1

_CONTENT = ("title", "title_is_given", "h1", "h2", "text", "language")
_EXAMPLES = ("examples", "counter_examples")


def dump(topic: Topic) -> bytes:
    """Return everything that the topic's scores depend on, as compressed JSON."""
    state = {"version": VERSION, **_state(topic, ("url", *_CONTENT))}
    return zlib.compress(json.dumps(state).encode())


def load(data: bytes) -> dict[str, Any]:
    """Return the arguments that build the dumped topic again."""
    try:
        state = json.loads(zlib.decompress(data))
        if state["version"] != VERSION:
            raise WrongCall(
                f"the job's topic has format version {state['version']}, "
                f"and this release reads version {VERSION}"
            )
        return {
            "query": state["query"],
            "scorer": state["scorer"],
            "analyzer": Analyzer(**state["analyzer"]),
            "corpus": state["corpus"] and CorpusTable.from_text(state["corpus"]),
            **{kind: [Document(**fields) for fields in state[kind]] for kind in _EXAMPLES},
        }
    except WrongCall:
        raise
    except (zlib.error, ValueError, KeyError, TypeError):
        raise WrongCall("the job's topic is damaged and cannot be read") from None


def fingerprint(topic: Topic) -> str:
    """Return a digest that ignores where the examples came from, and their order."""
    state = _state(topic, _CONTENT)
    for kind in _EXAMPLES:
        state[kind].sort(key=json.dumps)
    return hashlib.sha256(json.dumps(state, sort_keys=True).encode()).hexdigest()


def _state(topic: Topic, fields: tuple[str, ...]) -> dict[str, Any]:
    return {
        "query": topic.query and topic.query.text,
        "scorer": topic.scorer_name,
        "analyzer": topic.analyzer.options(),
        "corpus": topic.corpus and topic.corpus.to_bytes().decode(),
        **{
            kind: [{name: getattr(each, name) for name in fields} for each in getattr(topic, kind)]
            for kind in _EXAMPLES
        },
    }
