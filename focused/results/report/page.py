"""The report's layout and wording."""

import hashlib
from base64 import b64encode
from collections.abc import Iterable
from importlib import resources

from focused.results.report.best import best_pages
from focused.results.report.charts import bar, harvest_chart, zipf_chart
from focused.results.report.findings import Findings
from focused.results.report.markup import Content, Html, link, tag
from focused.results.report.zipf import SAMPLED_CHARACTERS, Vocabulary

_NAMED_EXAMPLES = 2
_SKIP_REASONS = 20
_ARGUMENT_LENGTH = 400
_ENDINGS = {
    "": "it has not finished",
    "finished": "it ran until no link was left to fetch",
    "shutdown": "it was asked to stop",
    "max_failures": "it stopped after too many failures",
}


def render(found: Findings) -> str:
    style, script = _asset("report.css"), _asset("report.js")
    policy = (
        f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}; "
        "base-uri 'none'; form-action 'none'"
    )
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=policy),
        tag("meta", http_equiv="x-dns-prefetch-control", content="off"),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", f"Crawl report: {_topic(found)}"),
        tag("style", style),
    )
    main = tag(
        "main",
        _figures(found),
        tag("div.pair", _harvest(found), tag("div.stack", _hosts(found), _learned(found))),
        _best(found),
        tag(
            "div.pair",
            _vocabulary(found.vocabulary),
            tag("div.stack", _skipped(found), _arguments(found)),
        ),
    )
    body = tag("body", _header(found), main, tag("script", script))
    return f"<!doctype html>\n{tag('html', head, body, lang='en')}\n"


def _asset(name: str) -> Html:
    return Html(resources.files(__package__).joinpath(name).read_text("utf-8"))


def _hash(source: str) -> str:
    return f"'sha256-{b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def _topic(found: Findings) -> str:
    if found.query:
        return found.query
    more = len(found.examples) - _NAMED_EXAMPLES
    named = ", ".join(f"“{title[:60]}”" for title in found.examples[:_NAMED_EXAMPLES])
    return f"Pages like {named}" + (f" and {more:,} more" if more > 0 else "")


def _header(found: Findings) -> Html:
    first, last = (moment[:16].replace("T", " ") for moment in found.period)
    until = "" if last == first else f" to {last.removeprefix(first[:11])}"
    when = f"Fetched {first}{until} UTC" if first else "Begun"
    strategy = found.arguments.get("strategy") or "learned"
    ending = _ENDINGS.get(found.stop_reason, f"it stopped at {found.stop_reason}")
    return tag(
        "header",
        tag("p.kicker", f"Crawl report · {found.name}"),
        tag("h1", _topic(found), dir="auto"),
        tag("p", f"{when} with the strategy {strategy}; {ending}."),
    )


def _figures(found: Findings) -> Html:
    figures = {
        "Pages fetched": f"{found.pages:,}",
        "Relevant": f"{found.relevant:,}",
        "Harvest": f"{found.relevant / found.pages:.0%}" if found.pages else "–",
        "Hosts": f"{found.host_count:,}",
        "Links waiting": f"{found.waiting:,}",
    }
    tiles = (tag("div", tag("dt", name), tag("dd", value)) for name, value in figures.items())
    return tag("dl.figures", tiles)


def _section(name: str, title: str, note: str, *content: Content) -> Html:
    return tag("section", tag("h2", title), tag("p.note", note), *content, id=name)


def _table(headings: Iterable[str], rows: Iterable[Iterable[Content]]) -> Html:
    return tag(
        "table",
        tag("thead", tag("tr", (tag("th", heading) for heading in headings))),
        tag("tbody", (tag("tr", (tag("td", cell) for cell in row)) for row in rows)),
    )


def _harvest(found: Findings) -> Html:
    note = "The dashed line is a crawl that wastes no fetch."
    return _section("harvest", "Harvest", note, harvest_chart(found.harvest))


def _hosts(found: Findings) -> Html:
    most = max((host.pages for host in found.hosts), default=1)
    rows = (
        (name, bar(relevant / most, pages / most), f"{relevant:,}", f"{pages:,}")
        for name, pages, relevant in found.hosts
    )
    note = "By their number of relevant pages"
    if found.host_count > len(found.hosts):
        note += f": the first {len(found.hosts)} of {found.host_count:,}"
    table = _table(("Host", "", "Relevant", "Fetched"), rows)
    return _section("hosts", "Best hosts", f"{note}.", table)


def _learned(found: Findings) -> Html:
    words = (tag("li", word, title=f"{weight:.3g}") for word, weight in found.learned)
    note = "Words that came to promise a good page, strongest first."
    if not found.learned:
        note = "No words were learned in this crawl."
    return _section("learned", "What the crawl learned", note, tag("ul.words", words))


def _best(found: Findings) -> Html:
    if not found.best:
        return _section("best", "Best pages", "The job has no page to show.")
    note = "Equal scores are ordered by BM25. Each page's last line opens the path that led to it."
    if len(found.best) < found.pages:
        note = f"The best {len(found.best):,}; scrapy export writes them all. {note}"
    return _section("best", "Best pages", note, best_pages(found.best))


def _vocabulary(words: Vocabulary) -> Html:
    if not words.points:
        return _section("vocabulary", "Vocabulary", "The job has no text.")
    fit = "They are too few to fit Zipf's law to."
    if words.zipf:
        fit = f"The dashed line is Zipf's law, with the fitted exponent {words.zipf.exponent:.2f}."
    note = (
        f"{words.words:,} words, {words.different:,} of them different, in a sample of "
        f"{words.pages:,} pages (up to {SAMPLED_CHARACTERS:,} characters of each). {fit}"
    )
    return _section("vocabulary", "Vocabulary", note, zipf_chart(words))


def _skipped(found: Findings) -> Html:
    if not found.skipped:
        return _section("skipped", "Skipped", "Nothing was skipped.")
    rows: list[tuple[Content, str]] = [
        ((reason, tag("p.url", link(example)) if example else None), f"{count:,}")
        for reason, count, example in found.skipped[:_SKIP_REASONS]
    ]
    if rest := found.skipped[_SKIP_REASONS:]:
        rows.append(("other reasons", f"{sum(count for _, count, _ in rest):,}"))
    note = "Links that were not followed and pages that were not kept, with an example."
    return _section("skipped", "Skipped", note, _table(("Reason", "Count"), rows))


def _arguments(found: Findings) -> Html:
    pairs = (
        (
            tag("dt", name),
            tag("dd", value[:_ARGUMENT_LENGTH], "…" * (len(value) > _ARGUMENT_LENGTH)),
        )
        for name, value in found.arguments.items()
    )
    note = "As the job remembers them. All others have their defaults."
    return _section("arguments", "Arguments", note, tag("dl", pairs))
