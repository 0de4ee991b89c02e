"""From the user's arguments to a `Topic`."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from focused.errors import WrongCall
from focused.extract import ContentOptions, Document
from focused.inputs.corpora import load_corpus
from focused.inputs.documents import read_documents
from focused.inputs.files import exists, local_path, missing
from focused.inputs.list_files import read_synonyms
from focused.inputs.lists import split_sources
from focused.scorers import Topic
from focused.text import Analyzer, CorpusTable
from focused.text.background import is_shipped_table
from focused.text.transformer import load_model
from focused.topic import snapshot
from focused.topic.examples import are_same_pages, without_template

logger = logging.getLogger(__name__)

ANALYZER_ARGUMENTS = ("analyzer", "language", "stemmer", "ngrams", "synonyms", "stop_words")
TOPIC_ARGUMENTS = (
    "query",
    "about",
    "examples",
    "counter_examples",
    "scorer",
    "model",
    "corpus",
    *ANALYZER_ARGUMENTS,
)

_SWITCHES = {
    **dict.fromkeys(("true", "yes", "on", "1"), True),
    **dict.fromkeys(("false", "no", "off", "0", "none"), False),
}


def build_analyzer(arguments: Mapping[str, str]) -> Analyzer:
    """Return the analyzer that the arguments ask for."""
    ngrams = _given(arguments, "ngrams") or "1"
    if not (ngrams.isdecimal() and len(ngrams) < 10):
        raise WrongCall(f"ngrams must be a whole number, not {ngrams!r}")
    with _blaming("synonyms"):
        synonyms = read_synonyms(path) if (path := _given(arguments, "synonyms")) else []
    language = _given(arguments, "language")
    return Analyzer(
        _given(arguments, "analyzer").lower() or "standard",
        language=None if language.lower() == "auto" else language,
        stemmer=_given(arguments, "stemmer").lower(),
        ngrams=int(ngrams),
        synonyms=synonyms,
        stop_words=_switch(arguments, "stop_words", default=True),
    )


def build_topic(
    arguments: Mapping[str, str], fetched: Mapping[str, Document], query_is_keywords: bool = False
) -> Topic:
    """Return the topic. `fetched` has the examples that are URLs; a missing one is passed over."""
    analyzer = build_analyzer(arguments)
    return Topic(
        query=_given(arguments, "query"),
        about=_given(arguments, "about"),
        examples=_examples(arguments, "examples", fetched),
        counter_examples=_examples(arguments, "counter_examples", fetched),
        scorer=_given(arguments, "scorer"),
        model=checked_model(_given(arguments, "model")),
        corpus=_corpus(_given(arguments, "corpus"), analyzer),
        analyzer=analyzer,
        query_is_keywords=query_is_keywords,
    )


def is_same_topic(stored: bytes, arguments: Mapping[str, str]) -> bool:
    """Whether the arguments state the topic that a job has stored, in the job's reading."""
    kept = Topic.restore(stored)
    examples = {page.url: page for page in (*kept.examples, *kept.counter_examples)}
    stated = build_topic(arguments, examples, query_is_keywords=kept.query is not None)
    # Another release, or other options, may have read the same files into slightly other text.
    if (
        snapshot.version_of(stored) < snapshot.VERSION
        or any(url.startswith("http") for url in examples)
        or not arguments.keys().isdisjoint(("content", "comments"))
    ):
        if are_same_pages(stated.examples, kept.examples):
            stated.examples = kept.examples
        if are_same_pages(stated.counter_examples, kept.counter_examples):
            stated.counter_examples = kept.counter_examples
        is_folder = local_path(_given(arguments, "corpus")).is_dir()
        if is_folder and stated.corpus and kept.corpus:
            has_same_size = stated.corpus.documents == kept.corpus.documents
            stated.corpus = kept.corpus if has_same_size else stated.corpus
    return stated.fingerprint() == kept.fingerprint()


def checked_model(name: str) -> str:
    """Load a model to see that it works. Return its name on the hub, or its folder's full path."""
    if name and exists(name):
        name = str(local_path(name).resolve())
    if name:
        load_model(name)
    return name


def content_options(arguments: Mapping[str, str]) -> ContentOptions:
    """Return how pages are read, so that example files are read in the same way."""
    return ContentOptions(
        _given(arguments, "content"), _switch(arguments, "comments", default=False)
    )


def check_topic(arguments: Mapping[str, str]) -> None:
    """Raise WrongCall for any fault of the topic that shows without fetching or counting."""
    with _without_notices():  # `build_topic` gives them
        analyzer = build_analyzer(arguments)
        has_examples = _check_examples(arguments, "examples")
        _check_examples(arguments, "counter_examples")
        Topic(
            query=_given(arguments, "query"),
            about=_given(arguments, "about"),
            examples=[Document()] if has_examples else [],  # stands for those not yet fetched
            scorer=_given(arguments, "scorer"),
            analyzer=analyzer,
        )
        checked_model(_given(arguments, "model"))
        corpus = _given(arguments, "corpus")
        if corpus and local_path(corpus).is_dir() and not is_shipped_table(local_path(corpus)):
            with _blaming("corpus"):
                next(read_documents([corpus]))
        else:
            _corpus(corpus, analyzer)


def _given(arguments: Mapping[str, str], name: str) -> str:
    return str(arguments.get(name) or "").strip()


def _switch(arguments: Mapping[str, str], name: str, default: bool) -> bool:
    value = _given(arguments, name).lower()
    if value and value not in _SWITCHES:
        raise WrongCall(f"{name} must be true or false, not {value!r}")
    return _SWITCHES.get(value, default)


def _examples(
    arguments: Mapping[str, str], name: str, fetched: Mapping[str, Document]
) -> list[Document]:
    options = content_options(arguments)
    with _blaming(name):
        paths, urls = split_sources(_given(arguments, name))
        documents = [
            *read_documents(paths, options),
            *(fetched[url] for url in urls if url in fetched),
        ]
    if empty := [each.url for each in documents if not _has_words(each)]:
        logger.warning("%s: passed over for having no text: %s", name, ", ".join(empty))
    usable = list(filter(_has_words, documents))
    has_words = _given(arguments, "query") or _given(arguments, "about")
    if name == "examples" and (paths or urls) and not usable and not has_words:
        raise WrongCall("examples: none of them could be read and has any text")
    return without_template(usable)


def _check_examples(arguments: Mapping[str, str], name: str) -> bool:
    options = content_options(arguments)
    with _blaming(name):
        paths, urls = split_sources(_given(arguments, name))
        # Each path is read up to its first document with text, which shows that it is usable.
        usable = [any(map(_has_words, read_documents([path], options))) for path in paths]
        if paths and not urls and not any(usable):
            raise WrongCall(f"there is no text in {', '.join(paths)}")
    return bool(paths or urls)


def _has_words(document: Document) -> bool:
    return any(map(str.isalnum, document.text or document.title))


def _corpus(name: str, analyzer: Analyzer) -> CorpusTable | None:
    if not name or is_shipped_table(local_path(name)):
        return None
    if not exists(name):
        raise WrongCall(f"corpus: {missing(name)}")
    return load_corpus(name, analyzer)


@contextmanager
def _blaming(argument: str) -> Iterator[None]:
    try:
        yield
    except WrongCall as error:
        raise WrongCall(f"{argument}: {error}") from None


@contextmanager
def _without_notices() -> Iterator[None]:
    notices = logging.getLogger("focused.inputs")
    level = notices.level
    notices.setLevel(logging.ERROR)
    try:
        yield
    finally:
        notices.setLevel(level)
