"""The list of best pages, which the report's script filters and sorts."""

from collections.abc import Iterator, Sequence

from focused.results.hits import parts_of
from focused.results.report.charts import bar
from focused.results.report.findings import BestPage, Step
from focused.results.report.markup import Html, link, short_url, tag

_ORDERS = {"rank": "Best first", "number": "Fetch order", "depth": "Depth", "title": "Title"}
_ANCHOR_LENGTH = 60


def best_pages(pages: Sequence[BestPage]) -> Iterator[Html]:
    orders = (tag("option", label, value=key) for key, label in _ORDERS.items())
    yield tag(
        "div.controls",
        tag(
            "input",
            id="filter",
            type="search",
            placeholder="Filter by word or address",
            aria_label="Filter",
        ),
        tag("label", tag("input", id="only-relevant", type="checkbox"), " Relevant only"),
        tag("select", orders, id="order", aria_label="Order"),
        tag("output", id="count"),
        id="controls",
        hidden="",
    )
    yield tag("ol.pages", (_entry(rank, page) for rank, page in enumerate(pages)), id="pages")
    yield tag("button", "Show all", id="more", type="button", hidden="")


def _entry(rank: int, page: BestPage) -> Html:
    own = page.path[-1]
    snippet = (tag("mark", part) if is_match else part for part, is_match in parts_of(page.snippet))
    return tag(
        "li.relevant" if page.relevant else "li",
        tag(
            "div.score",
            tag("b", f"{page.score:.2f}"),
            bar(page.score),
            tag("small", "relevant") if page.relevant else None,
        ),
        tag(
            "div.about",
            tag("h3.text", link(own.url, own.title), dir="auto"),
            tag("p.url.text", short_url(own.url)),
            tag("p.snippet.text", snippet, dir="auto"),
            tag("ul.words.text", (tag("li", word, " ") for word in page.matched)),
            _path(page),
        ),
        data_rank=rank,
        data_number=page.number,
        data_depth=page.depth,
        data_title=own.title or short_url(own.url),
    )


def _path(page: BestPage) -> Html:
    if len(page.path) == 1:
        return tag("p.route", f"Fetch {page.number:,}", "" if page.depth else ", a seed")
    links = "link" if page.depth == 1 else "links"
    return tag(
        "details.route",
        tag("summary", f"Fetch {page.number:,}, {page.depth:,} {links} from a seed"),
        tag("ol", tag("li", "…") if page.path[0].parent else None, map(_step, page.path)),
    )


def _step(step: Step) -> Html:
    anchor = step.anchor[:_ANCHOR_LENGTH] + "…" * (len(step.anchor) > _ANCHOR_LENGTH)
    return tag("li", link(step.url, step.title), f" by the link “{anchor}”" if anchor else "")
