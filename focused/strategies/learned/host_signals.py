"""The signals by which links are compared across hosts."""

import numpy as np

from focused.strategies.learned.memory import Memory
from focused.strategies.learned.network import Signals
from focused.strategies.learned.sections import MOST_SCORE, may_be_item, section_scores
from focused.strategies.table import Groups, Ints

_FADING, _QUICK_FADING, _LISTING_WEIGHT = 0.9, 0.6, 0.3
_USUAL_YIELD, _PRIOR_PAGES = 0.3, 1.5
# One site may cite a shop in every post, so it takes several to recommend a host. Each page that
# is fetched from a host takes a share of that recommendation away.
_CITATIONS_FROM_A_HOST, _LEFT_AFTER_A_TRY = 2.0, 0.25


class HostRecords:
    """What the fetched pages say of the hosts of some links."""

    def __init__(self, memory: Memory, chosen: Ints) -> None:
        self._memory, self._chosen = memory, chosen
        self._fetched = memory.pages.link[memory.fetched]
        hosts, self._of_link = np.unique(memory.links.host, return_inverse=True)
        self._of_page, self._host = self._of_link[self._fetched], self._of_link[chosen]
        self._by_link = Groups(self._of_link, len(hosts))
        self._by_page = Groups(self._of_page, len(hosts))
        self._samples = self._by_page.sum()

    def signals(self, known: Signals) -> Signals:
        """Return the signals that the `host` network has beside the `known` ones."""
        links, chosen = self._memory.links, self._chosen
        own = self._from_pages() | self._from_citations() | self._from_snippets()
        own |= self._from_sections(known | own)
        return own | {
            "is_aside": links.sightings[chosen] == 0,
            "is_front": links.is_front[chosen],
            "holds_url": links.holds_url[chosen],
        }

    def _from_pages(self) -> Signals:
        pages, rows, by_page = self._memory.pages, self._memory.fetched, self._by_page
        is_listing, relevance, host = pages.is_listing[rows], pages.relevance[rows], self._host
        order, later_pages = np.argsort(self._of_page, kind="stable"), np.empty(len(relevance))
        later_pages[order] = (
            self._samples.cumsum()[self._of_page[order]] - 1 - np.arange(len(order))
        )
        weights = _FADING**later_pages * np.where(is_listing, _LISTING_WEIGHT, 1)
        # By the text alone, since a page's promising anchor also raises its relevance.
        yields = by_page.mean(pages.by_text[rows] - _USUAL_YIELD, weights, _PRIOR_PAGES)
        lately = by_page.mean(relevance - _USUAL_YIELD, _QUICK_FADING**later_pages, 0.5)
        return {
            "is_untried": self._samples[host] == 0,
            "hosts_tried": np.log1p(np.count_nonzero(self._samples)),
            "host_samples": np.log1p(self._samples)[host],
            "host_finds": np.log1p(by_page.sum(relevance * ~is_listing))[host],
            "host_yield": yields[host],
            "best_yield": yields.max(),
            "host_lately": lately[host],
            "host_best_page": by_page.max(relevance)[host],
            "host_is_foreign": (by_page.sum(pages.is_foreign[rows]) / (self._samples + 0.1))[host],
        }

    def _from_citations(self) -> Signals:
        links, pages, edges = self._memory.links, self._memory.pages, self._memory.edges
        is_cited, count = links.is_cited & ~links.has_snippet, len(self._samples)
        rows = np.flatnonzero(edges.in_content & (is_cited & ~links.holds_url)[edges.link])
        link, page = edges.link[rows], edges.page[rows]
        pairs, of_row = np.unique(
            self._of_link[link] * count + self._of_link[pages.link[page]], return_inverse=True
        )
        votes = Groups(of_row).sum(pages.relevance[page] / links.sightings[link].clip(1))
        citations = Groups(pairs // count, count).sum(votes.clip(max=_CITATIONS_FROM_A_HOST))
        outcomes = pages.by_text[self._memory.fetched][is_cited[self._fetched]]
        return {
            "is_cited": is_cited[self._chosen],
            "cited_success": is_cited[self._chosen] * (outcomes.sum() + 0.5) / (len(outcomes) + 2),
            "host_citations": np.log1p(citations)[self._host],
            "unspent_citations": np.log1p(citations * _LEFT_AFTER_A_TRY**self._samples)[self._host],
        }

    def _from_snippets(self) -> Signals:
        links = self._memory.links
        snippets = links.snippet_meaning.clip(0) / links.snippet_meaning.max(initial=0.2)
        return {
            "has_snippet": links.has_snippet[self._chosen],
            "snippet": snippets[self._chosen],
            "host_snippets": np.log1p(self._by_link.sum(snippets**2))[self._host],
        }

    def _from_sections(self, known: Signals) -> Signals:
        memory, chosen, host = self._memory, self._chosen, self._host
        links, (scores, bar) = memory.links, section_scores(memory)
        section, best = scores[chosen], self._by_link.max(scores)[host]
        entered = self._by_page.max(scores[self._fetched])[host]
        is_first_page, is_way_in = ~links.is_further_page[chosen], links.is_index | links.is_front
        is_item = may_be_item(memory)[chosen]
        listed = is_item * (known["listing_meaning"] / bar).clip(max=MOST_SCORE)
        return {
            "section": section,
            "is_entrance": is_first_page & (section > 1) & (entered <= 1),
            "is_best_heading": is_first_page & (section > 0.5) & (section == best),
            "host_section": best,
            "host_entered": entered,
            "way_to_section": (is_way_in[chosen] & (best < 1)) * known["host_best_page"],
            "is_item": is_item,
            "listed": listed,
            "listed_hits": (listed > 1) * known["listing_hits"],
            "next_hits": (~is_first_page & (section > 1)) * known["series_hits"],
        }
