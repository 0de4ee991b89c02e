"""The user's own corpus: a folder to count, or a table that was counted before."""

from focused.errors import WrongCall
from focused.inputs.documents import read_documents
from focused.inputs.files import AnyPath, local_path, read_bytes, read_text
from focused.text import Analyzer, CorpusTable
from focused.topic import count_corpus


def load_corpus(path: AnyPath, analyzer: Analyzer) -> CorpusTable:
    """Return the document frequencies of a folder or a table, in this analyzer's terms."""
    name = f"corpus {path}"
    if local_path(path).is_dir():
        table = count_corpus(read_documents([path]), analyzer)
    else:
        data = read_bytes(path)
        if data.startswith(b"\x1f\x8b"):
            table = CorpusTable.from_bytes(data, name)
        else:
            table = CorpusTable.from_text(read_text(path), name)
        table.check_fits(analyzer, name)
    check_size(table, name)
    return table


def check_size(table: CorpusTable, name: str) -> None:
    """Refuse a corpus of one document, in which log(N / DF) is 0 for every word."""
    if table.documents < 2:
        raise WrongCall(f"{name} needs at least 2 documents, and has {table.documents}")
