"""Score a job's pages by another topic, from their stored text."""

from collections.abc import Mapping, Set
from dataclasses import replace
from typing import Any

from focused.errors import WrongCall
from focused.extract import Document
from focused.frontier.verdict import DEFAULT_KINDS, verdict_on
from focused.inputs import build_analyzer, load_corpus, read_documents, split_sources
from focused.inputs.files import local_path
from focused.inputs.topic_arguments import ANALYZER_ARGUMENTS, checked_model, content_options
from focused.results.kept_job import KeptJob
from focused.scorers import Topic
from focused.store import Record
from focused.text import Analyzer
from focused.text.background import is_shipped_table
from focused.topic.examples import without_template


def amended_topic(job: KeptJob, given: Mapping[str, str]) -> Topic:
    """A new topic replaces the job's. How text is read stays, unless that is given too."""
    parts = dict(job.topic_parts)
    if not given.keys().isdisjoint(("query", "about", "examples")):
        parts |= {"query": given.get("query"), "about": given.get("about"), "scorer": None}
        parts |= {"examples": [], "counter_examples": [], "query_is_keywords": False}
    for name in ("examples", "counter_examples"):
        if name in given:
            parts[name] = _documents(job, name, given[name])
    if "scorer" in given:
        parts["scorer"] = given["scorer"].strip()
    if "model" in given:
        parts["model"] = checked_model(given["model"].strip())
    if not given.keys().isdisjoint(ANALYZER_ARGUMENTS):
        parts["analyzer"] = _amended_analyzer(job.analyzer, given)
    if "corpus" in given:
        corpus = given["corpus"].strip()
        is_own = corpus and not is_shipped_table(local_path(corpus))
        parts["corpus"] = load_corpus(corpus, parts["analyzer"]) if is_own else None
    return Topic(**parts)


def rescore(record: Record, topic: Topic, kinds: Set[str] = DEFAULT_KINDS) -> Record:
    """Return the record as this topic judges it. The user's mark still overrules the verdict."""
    page = topic.assess(record.document())
    verdict = verdict_on(page, topic, None, kinds)
    changes: dict[str, Any] = {
        "score": page.score,
        "relevant": record.mark == "yes" if record.mark else verdict.relevant,
        "confidence": page.confidence,
        "snippet": page.snippet,
        "matched": page.matched,
    }
    if record.amended is not None:
        changes["amended"] = {name: changes.get(name, old) for name, old in record.amended.items()}
    return replace(record, **changes)


def _amended_analyzer(earlier: Analyzer, given: Mapping[str, str]) -> Analyzer:
    if "analyzer" in given:
        return build_analyzer(given)
    stated = build_analyzer({"analyzer": earlier.name, **given}).options()
    return Analyzer(**earlier.options() | {name: stated[name] for name in stated if name in given})


def _documents(job: KeptJob, argument: str, sources: str) -> list[Document]:
    try:
        paths, urls = split_sources(sources)
        options = content_options(job.arguments)
        documents = [*read_documents(paths, options), *_stored_documents(job, urls)]
    except WrongCall as error:
        raise WrongCall(f"{argument}: {error}") from None
    usable = [each for each in documents if (each.text or each.title).strip()]
    if documents and not usable:
        raise WrongCall(f"{argument}: there is no text in {sources}")
    return without_template(usable)


def _stored_documents(job: KeptJob, urls: list[str]) -> list[Document]:
    if not urls:
        return []
    known = (*job.topic_parts["examples"], *job.topic_parts["counter_examples"])
    own_examples = {each.url: each for each in known}
    keys = job.store.pages.keys_at(urls)

    def stored(url: str) -> Document:
        if url in keys and (page := job.store.pages.get(keys[url])):
            return page.document()
        raise WrongCall(
            f"{url} is no page of the job, and export fetches nothing; save it and name the file"
        )

    return [own_examples.get(url) or stored(url) for url in urls]
