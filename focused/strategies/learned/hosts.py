"""Choosing among hosts: try each promising one, stay while it pays, and leave when it doesn't.

The `link` network ranks the links of one site well. Across sites it does not: it goes on believing
in a host whose anchors look right though its pages are not, and it doubts a host that is new. So
the `host` network corrects it, mostly by what this crawl has seen of each host.
"""

import numpy as np

from focused.strategies.learned.memory import Memory
from focused.strategies.learned.network import Network, Signals
from focused.strategies.learned.ratings import chances_of
from focused.strategies.learned.sections import may_be_item, section_scores
from focused.strategies.strategy import TOP_PRIORITY
from focused.strategies.table import Flags, Floats, Groups, Ints, Peers

_FADING, _QUICK_FADING, _LISTING_WEIGHT = 0.9, 0.6, 0.3
_USUAL_YIELD, _PRIOR_PAGES, _PRIOR_FINDS = 0.3, 1.5, 1.5
# One site may cite a shop in every post, so it takes several to recommend a host. Each page that
# is fetched from a host in vain takes a share of that recommendation away.
_CITATIONS_FROM_A_HOST, _ENOUGH_CITATIONS, _LEFT_AFTER_A_TRY = 2.0, 5.0, 0.25
_WORTH_AN_INDEX = 0.15
_MANY_HOSTS, _PAGES_TO_EXPLORE = (5, 10), (40, 90)
# The least chance that a trial gives to a link.
_SECTION_TRIAL, _INDEX_TRIAL, _HOST_TRIALS = 0.95, 0.85, (0.3, 0.99)


class Hosts:
    """What the fetched pages say of the hosts of some links."""

    def __init__(self, memory: Memory, chosen: Ints) -> None:
        links, pages, rows = memory.links, memory.pages, memory.fetched
        self._memory, self._chosen, self._fetched = memory, chosen, pages.link[rows]
        hosts, self._of_link = np.unique(links.host, return_inverse=True)
        self._of_page, self._host = self._of_link[self._fetched], self._of_link[chosen]
        self._by_link = Groups(self._of_link, len(hosts))
        self._by_page = Groups(self._of_page, len(hosts))
        self._samples = self._by_page.sum()
        self._crowd = float(np.interp(len(hosts), _MANY_HOSTS, (0, 1)))
        """From 0 for a few hosts to 1 for many."""
        self._signals = self._from_pages() | self._from_citations() | self._from_snippets()
        self._signals |= self._from_sections()

    def rate(self, network: Network, known: Signals, bonus: Floats | float, trials: int) -> Floats:
        """Return the links' chances. So many `trials` may go to hosts that have had no find."""
        log_odds = known["link"]
        if self._crowd:  # among a few sites the `link` network knows better
            by_host = network(known | self.signals(known), len(self._chosen))
            log_odds = log_odds + self._crowd * (by_host - log_odds)
        chances = chances_of(log_odds + bonus)
        self._hold_citations(chances)
        self._hold_further_pages(chances)
        self._try_sections(chances)
        if trials:
            self._try_hosts(chances, known["mean_parent"], trials)
        return chances

    def signals(self, known: Signals) -> Signals:
        """Return the signals that the `host` network has beside the `known` ones."""
        links, chosen, own = self._memory.links, self._chosen, self._signals
        is_listed = own["is_item"] & (known["listing_meaning"] > own["section_bar"])
        return own | {
            "is_aside": links.sightings[chosen] == 0,
            "is_front": links.is_front[chosen],
            "holds_url": links.holds_url[chosen],
            "listed": own["is_item"]
            * (known["listing_meaning"] / own["section_bar"]).clip(max=1.5),
            "listed_hits": is_listed * known["listing_hits"],
            "next_hits": (known["is_further_page"] & (own["section"] > 1)) * known["series_hits"],
        }

    def _hold_citations(self, chances: Floats) -> None:
        """Trust the links to a host from others, however they look, only while they pay."""
        pages, is_cited = self._memory.pages, self._memory.links.is_cited
        tried = is_cited[self._fetched] & ~pages.is_listing[self._memory.fetched]
        finds = self._by_page.sum(tried * pages.by_text[self._memory.fetched])
        shares = (finds + _PRIOR_FINDS) / (self._by_page.sum(tried) + 2 * _PRIOR_FINDS)
        trust = (2 * shares).clip(max=1) ** 2
        chances *= np.where(self._signals["is_cited"], trust[self._host], 1)

    def _hold_further_pages(self, chances: Floats) -> None:
        """Rate a listing's further pages no higher than the items of its earlier ones justify."""
        links, chosen = self._memory.links, self._chosen
        further = np.flatnonzero((links.is_further_page & links.is_open)[chosen])
        if not len(further) or not self._crowd:
            return
        hopes = links.priority / TOP_PRIORITY
        hopes[chosen] = np.where(links.is_open[chosen], chances, hopes[chosen])
        hopes = np.maximum(hopes, links.outcome)
        is_listing = links.is_further_page | links.is_date | links.is_tag | links.is_category
        items, series = np.flatnonzero(~is_listing & (hopes > 0.5)), links.series[chosen[further]]
        finds = Peers(series, links.finder[items]).sum(hopes[items]) + _PRIOR_FINDS
        pages = Peers(series, links.series[self._fetched]).sum()
        chances[further] = np.minimum(chances[further], finds / (finds + pages))

    def _try_sections(self, chances: Floats) -> None:
        """Raise each tried host's best section, or its index of sections if none is known yet."""
        links, chosen, own = self._memory.links, self._chosen, self._signals
        # A false lead costs a few fetches, which only a longer crawl can win back.
        boldness = max(self._crowd, np.interp(len(self._fetched), _PAGES_TO_EXPLORE, (0, 1)))
        merits = own["section"] + 0.3 * links.is_category[chosen]
        sections = self._best_of_each_host(own["is_entrance"] & ~own["is_untried"], merits)
        chances[sections] = chances[sections].clip(_SECTION_TRIAL * boldness)
        is_index = links.is_index[chosen] & (own["way_to_section"] > _WORTH_AN_INDEX)
        indexes = self._best_of_each_host(is_index, chances)
        chances[indexes] = chances[indexes].clip(_INDEX_TRIAL * boldness)

    def _try_hosts(self, chances: Floats, parents: Floats, trials: int) -> None:
        """Raise the best link of some cited hosts, given the relevance of the links' parents."""
        links, chosen, own = self._memory.links, self._chosen, self._signals
        support = np.expm1(own["unspent_citations"]) / _ENOUGH_CITATIONS
        is_due = own["is_cited"] & (own["is_untried"] | (support > 1)) & (own["host_finds"] < 0.5)
        # What an on-topic page has in its menus and footers leads to no more of the topic.
        is_due &= (links.sightings[chosen] > 0) | (parents < 0.5)
        # A portal's few sites are all worth a look. Other links wait for a lull, unless they name
        # the topic or their host is much cited.
        merits = np.maximum(support, links.anchor_clauses[chosen])
        merits = np.maximum(merits, (1 - self._crowd) * (1 - parents))
        new = self._best_of_each_host(is_due, merits + chances)[:trials]
        chances[new] = chances[new].clip(np.interp(merits[new], (0, 1), _HOST_TRIALS))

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

    def _from_sections(self) -> Signals:
        memory, chosen, host = self._memory, self._chosen, self._host
        links, (scores, bar) = memory.links, section_scores(memory)
        section, best = scores[chosen], self._by_link.max(scores)[host]
        entered = self._by_page.max(scores[self._fetched])[host]
        is_first_page, is_way_in = ~links.is_further_page[chosen], links.is_index | links.is_front
        return {
            "section": section,
            "section_bar": bar,
            "is_entrance": is_first_page & (section > 1) & (entered <= 1),
            "is_best_heading": is_first_page & (section > 0.5) & (section == best),
            "host_section": best,
            "host_entered": entered,
            "way_to_section": (is_way_in[chosen] & (best < 1)) * self._signals["host_best_page"],
            "is_item": may_be_item(memory)[chosen],
        }

    def _best_of_each_host(self, among: Flags, merits: Floats) -> Ints:
        """Return the place of each host's best waiting link, best first."""
        links, places = self._memory.links, np.flatnonzero(among)
        rows = self._chosen[places]
        places = places[links.is_open[rows] & ~(links.is_translation[rows] | links.holds_url[rows])]
        places = places[np.argsort(-merits[places], kind="stable")]
        return places[np.sort(np.unique(self._host[places], return_index=True)[1])]
