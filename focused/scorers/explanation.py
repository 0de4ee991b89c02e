"""Tell the user how a topic was read, and why a page has its score."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

from focused.scorers.counting import analyse
from focused.scorers.matches import as_written, sequences_of, strongest
from focused.scorers.scorer import ScoredPage

if TYPE_CHECKING:
    from focused.scorers.topic import Topic

_EXAMPLES_CONSULTED = 50


def describe(topic: Topic) -> list[str]:
    """Return lines about the query, the examples, the scorer and the analyzer."""
    lines = []
    if topic.query:
        count = len(topic.query.pattern(topic.language).clauses)
        lines += [f"Query: {topic.query} ({_several(count, 'clause')})", *topic.query.notices()]
    if topic.examples:
        words = ", ".join(example_words(topic, 8))
        lines.append(f"Examples: {_several(len(topic.examples), 'page')}, mostly about {words}")
    if topic.counter_examples:
        use = {
            "keyword": "; they do not change the keyword score",
            "tfidf": "; they set the threshold, and scorer=classifier would learn from them",
        }.get(topic.scorer_name, "")
        lines.append(f"Counter-examples: {_several(len(topic.counter_examples), 'page')}{use}")
    lines.append(f"Scorer: {topic.scorer_name}; {_rule(topic)}")
    if topic.corpus:
        lines.append(f"Corpus: {_several(topic.corpus.documents, 'document')}")
    return [*lines, *_weightless(topic), _analysis(topic)]


def explain(topic: Topic, page: ScoredPage) -> list[str]:
    """Return the verdict on a page, and the scorer's reasons."""
    verdict = "relevant" if page.relevant else "not relevant"
    lines = [f"Score {page.score:.3f} by {topic.scorer_name}: {verdict} ({_rule(topic)})"]
    exclusions = topic.query.pattern(page.language).exclusions if topic.query else ()
    if excluded := as_written(page, exclusions):
        return [*lines, f"The page holds what the query excludes: {', '.join(excluded)}"]
    return lines + topic.scorer.explain(page)


def example_words(topic: Topic, count: int) -> list[str]:
    """Return the heaviest words of the examples, favouring those that many of them share."""
    language, analyzer = topic.language, topic.analyzer
    pages = [analyse(each, analyzer, language) for each in topic.examples[:_EXAMPLES_CONSULTED]]
    holders = Counter(term for page in pages for term in page.counts)
    values = {
        term: weight * holders[term]
        for term, weight in topic.weights(language).items()
        if " " not in term and not term.isdigit()
    }
    words: list[str] = []
    for term in strongest(values, 2 * count):
        holder = next(page for page in pages if term in page.counts)
        words += as_written(holder, sequences_of([term], analyzer, language))[:1]
    return list(dict.fromkeys(words))[:count]


def _rule(topic: Topic) -> str:
    if topic.scorer_name == "keyword":
        return "a relevant page satisfies every clause"
    return f"a relevant page scores {topic.threshold:.3f} or more"


def _weightless(topic: Topic) -> list[str]:
    """Name the query's words that a vector cannot hold, so that none is lost silently."""
    if topic.scorer_name not in ("tfidf", "classifier"):
        return []
    weights = topic.weights(topic.language)
    if not weights:
        return ["No word of the topic has any weight in this corpus, so every page will score 0"]
    lost = [
        word
        for word in (topic.query.words if topic.query else ())
        if weights.keys().isdisjoint(topic.analyzer.terms(word, topic.language))
    ]
    return (
        [f"Without weight (stop words, or ruled out by the corpus): {', '.join(lost)}"]
        if lost
        else []
    )


def _analysis(topic: Topic) -> str:
    analyzer = topic.analyzer
    parts = [analyzer.name]
    if not analyzer.is_classic:
        parts.append(f"stemmer {analyzer.stemmer}")
        parts.append(f"language {analyzer.language or f'of each page (topic: {topic.language})'}")
    if analyzer.ngrams > 1:
        parts.append(f"n-grams up to {analyzer.ngrams}")
    if analyzer.synonyms:
        parts.append(f"{_several(len(analyzer.synonyms), 'set')} of synonyms")
    if not analyzer.stop_words:
        parts.append("no stop words")
    return f"Analyzer: {', '.join(parts)}"


def _several(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
