"""What speaks for or against a waiting link."""

import numpy as np

from focused.strategies.memory import Memory
from focused.strategies.table import Floats, Groups, Ints, logistic
from focused.strategies.weights import Signals

_FADING_WITH_DEPTH = 0.3
_HALF_FLOAT = np.dtype("<f2")


def word_signals(memory: Memory, chosen: Ints) -> Signals:
    """Return what the chosen links' anchors, URLs and surroundings say."""
    terms, words, links = memory.terms, memory.link_words, memory.links
    rows, owner = _rows_of(words.link, chosen, len(links))
    term, is_nearby = words.term[rows], words.is_nearby[rows]
    own_rows, near_rows = np.flatnonzero(words.is_own[rows]), np.flatnonzero(is_nearby)

    own, by_own = term[own_rows], Groups(owner[own_rows], len(chosen))
    rarity, topic, promise = terms.link_idf[own], terms.topic[own], terms.promise[own]
    in_anchor = words.in_anchor[rows][own_rows].astype(float)
    cosine = by_own.sum(rarity * topic) / (np.sqrt(by_own.sum(rarity**2)) + 1)
    links.fit[chosen] = fit = np.sqrt(cosine.clip(0))
    links.promise[chosen] = by_own.mean(promise, rarity, 2)
    best_possible = terms.topic.max(initial=1e-9) * np.log(len(links) + 20)

    near, by_near = term[near_rows], Groups(owner[near_rows], len(chosen))
    idf = terms.site_idf[near]
    near_cosine = by_near.sum(idf * terms.topic[near]) / (np.sqrt(by_near.sum(idf**2)) + 1)
    return {
        "anchor_clauses": links.anchor_clauses[chosen],
        "anchor_fit": fit,
        "anchor_key_word": by_own.max(rarity * topic) / best_possible,
        "anchor_rarity": by_own.mean(terms.idf[own], in_anchor, 0.01),
        "anchor_promise": links.promise[chosen],
        "hub_words": links.hub_share[chosen],
        "worst_word": by_own.max(-promise),
        "word_record": by_own.max(terms.record[own]),
        "regression": Groups(owner, len(chosen)).sum(terms.effect[term] * ~is_nearby).clip(-1, 1),
        "heading_clauses": links.heading_clauses[chosen],
        "nearby_fit": np.sqrt(near_cosine.clip(0)),
        "nearby_promise": by_near.mean(terms.promise[near], idf, 5),
    }


def survey_lists(memory: Memory, first_page: int) -> None:
    """Note on each edge from this page on how the other links of its list and page turned out."""
    edges, links = memory.edges, memory.links
    rows = slice(int(np.searchsorted(edges.page, first_page)), None)
    if not len(link := edges.link[rows]):
        return
    group, page = edges.group[rows] - edges.group[rows].min(), edges.page[rows] - first_page
    in_list, in_page = Groups(group), Groups(page)
    known, outcome = links.is_known[link], links.outcome[link]
    size, tried, on_page = in_list.sum().clip(1), in_list.sum(known), in_page.sum()
    edges.list_size[rows] = np.log1p(size)[group]
    edges.list_record[rows] = (in_list.sum(outcome) / (tried + 2))[group]
    edges.page_record[rows] = (in_page.sum(outcome) / (in_page.sum(known) + 2))[page]
    edges.page_fit[rows] = (in_page.sum(links.fit[link]) / on_page.clip(1))[page]
    edges.page_promise[rows] = (in_page.sum(links.promise[link] + 1) / on_page.clip(1))[page]
    edges.share[rows] = (1 / (on_page + 1))[page]


def graph_signals(memory: Memory, chosen: Ints) -> Signals:
    """Return what the pages that hold the chosen links say. No value is below zero."""
    edges, pages = memory.edges, memory.pages
    rows, owner = _rows_of(edges.link, chosen, len(memory.links))
    by_link = Groups(owner, len(chosen))
    parent, in_content = edges.page[rows], edges.in_content[rows]
    relevance, parents = pages.relevance[parent], by_link.sum() + 0.01
    good = relevance * in_content
    # Nearly PageRank from the seeds: what leads somewhere tends to stand close to the front page.
    prominence = (_FADING_WITH_DEPTH**pages.depth)[parent] * edges.share[rows]
    signals = {
        "endorsement": np.log1p(by_link.sum(good / (pages.content_links[parent] + 3)) / 0.003),
        "poor_parents": np.log1p(by_link.sum(in_content - good)),
        "parents": np.log1p(parents),
        "prominence": np.log1p(by_link.sum(prominence) / 1e-5),
        "list_record": by_link.max(edges.list_record[rows]),
        "page_record": by_link.max(edges.page_record[rows]),
        "page_fit": by_link.sum(edges.page_fit[rows]) / parents,
        "page_promise": by_link.sum(edges.page_promise[rows]) / parents,
        "parent_anchor": by_link.max(memory.links.fit[pages.link[parent]] * in_content),
        "best_parent": by_link.max(logistic(pages.by_text)[parent] * in_content),
        "in_menu": by_link.max((~in_content).astype(float)),
        "list_size": by_link.sum(edges.list_size[rows]) / parents,
    }
    if memory.carried:
        nothing = bytes(len(signals) * _HALF_FLOAT.itemsize)
        carried = (memory.carried.get(memory.keys[link], nothing) for link in chosen.tolist())
        packed = b"".join(each if len(each) == len(nothing) else nothing for each in carried)
        earlier = np.frombuffer(packed, _HALF_FLOAT).reshape(len(chosen), len(signals))
        for values, earlier_values in zip(signals.values(), earlier.T, strict=True):
            np.fmax(values, earlier_values, out=values)
    return signals


def pack(signals: Signals, places: Ints) -> list[bytes]:
    """Return some links' graph signals in the form in which they are carried."""
    rows = np.column_stack([values[places] for values in signals.values()]).astype(_HALF_FLOAT)
    return [row.tobytes() for row in rows]


def host_signal(memory: Memory, chosen: Ints) -> tuple[Floats, Floats]:
    """Return how much better than the crawl each link's host has done, and how untried it is."""
    terms, host = memory.terms, memory.links.host[chosen]
    pages, on_topic = terms.fetched.sum(), terms.on_topic.sum()
    usual = (on_topic + 0.5) / (pages + 5)
    record = (terms.on_topic[host] + 5 * usual) / (terms.fetched[host] + 5)
    # The bonus of UCB1 (Auer et al., 2002), less that of a host that got every fetch.
    novelty = np.sqrt(np.log1p(pages)) * ((terms.fetched[host] + 1) ** -0.5 - (pages + 1) ** -0.5)
    return np.log(record / usual), novelty


def _rows_of(owners: Ints, chosen: Ints, count: int) -> tuple[Ints | slice, Ints]:
    """Return the rows that belong to a chosen link, and that link's place among the chosen."""
    if len(chosen) == count:
        return slice(None), owners
    places = np.full(count, -1)
    places[chosen] = np.arange(len(chosen))
    place_of_row = places[owners]
    rows = np.flatnonzero(place_of_row >= 0)
    return rows, place_of_row[rows]
