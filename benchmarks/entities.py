"""Measure the `entities` field against a corpus in CoNLL format, such as WikiGold.

    python -m benchmarks.entities wikigold.conll.txt [--model en_core_web_sm]

Each document is one page. A name is right if the page has it among its labels, with that type.
"""

import argparse
import time
from collections import Counter
from itertools import groupby
from pathlib import Path

from focused.nlp import DEFAULT_MODEL, Annotator
from focused.store import Record, open_store
from focused.text import Analyzer

TYPES = {"PER": "person", "ORG": "organization", "LOC": "location"}


def read_document(lines: str) -> tuple[str, set[tuple[str, str]]]:
    """Return a document's text, and its names with their types."""
    sentences, names = [], set()
    for sentence in lines.strip().split("\n\n"):
        rows = [row for row in map(str.split, sentence.splitlines()) if len(row) > 1]
        sentences.append(" ".join(row[0] for row in rows))
        for label, run in groupby(rows, lambda row: row[-1].rpartition("-")[2]):
            if label in TYPES:
                names.add((plain(" ".join(row[0] for row in run)), TYPES[label]))
    # The field counts a surname under the full name.
    people = [name for name, kind in names if kind == "person"]
    surnames = {name for name in people if sum(each.endswith(f" {name}") for each in people) == 1}
    return "\n".join(sentences), names - {(name, "person") for name in surnames}


def plain(name: str) -> str:
    return name.lower().removeprefix("the ").strip()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--model", default=DEFAULT_MODEL)
    options = parser.parse_args()
    documents = [
        read_document(each) for each in options.corpus.read_text("utf-8").split("-DOCSTART-")
    ]
    right, found, labelled = Counter[str](), Counter[str](), Counter[str]()
    with open_store(None, write=True) as store:
        annotator = Annotator(store, Analyzer(), options.model)
        annotator.check()
        start = time.process_time()
        for key, (text, names) in enumerate(documents):
            entities = annotator.annotate(Record(key, "", text=text, language="en")).entities
            ours = {(plain(each["text"]), each["type"]) for each in entities}
            for counter, pairs in ((right, ours & names), (found, ours), (labelled, names)):
                counter.update(kind for _, kind in pairs)
        seconds = time.process_time() - start
    for kind in TYPES.values():
        precision, recall = right[kind] / found[kind], right[kind] / labelled[kind]
        print(f"{kind:13} precision {precision:.2f}  recall {recall:.2f}  of {labelled[kind]}")
    words = sum(len(text.split()) for text, _ in documents)
    print(f"{1000 * seconds / words:.2f} s of CPU for 1,000 words")


if __name__ == "__main__":
    main()
