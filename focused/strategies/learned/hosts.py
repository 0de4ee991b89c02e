"""Choosing among hosts: try each promising one, stay while it pays, and leave when it doesn't.

The `link` network ranks the links of one site well. Across sites it does not: it goes on believing
in a host whose anchors look right though its pages are not, and it doubts a host that is new. So
the `host` network corrects it, mostly by what this crawl has seen of each host.
"""

import numpy as np

from focused.strategies.learned.host_signals import HostRecords
from focused.strategies.learned.memory import Memory
from focused.strategies.learned.network import Network, Signals
from focused.strategies.learned.ratings import chances_of
from focused.strategies.strategy import TOP_PRIORITY
from focused.strategies.table import Flags, Floats, Ints, Peers

_PRIOR_FINDS, _ENOUGH_CITATIONS, _WORTH_AN_INDEX = 1.5, 5.0, 0.15
_PAGES_TO_EXPLORE = (40, 90)
_BARREN = 4
"""A page of a listing that held no new link counts as so many."""
# Many a site has a few such pages, such as its search and its sign-in.
_NOINDEX_PAGES, _NOINDEX_SHARE, _NOINDEX_DIVISOR = 8, 0.9, 50
# The least chance that a trial gives to a link.
_SECTION_TRIAL, _INDEX_TRIAL, _HOST_TRIALS = 0.95, 0.85, (0.3, 0.99)


class Hosts:
    """Rates some links, given their hosts."""

    def __init__(self, memory: Memory, chosen: Ints, known: Signals) -> None:
        self._memory, self._chosen, self._signals = memory, chosen, known
        self._fetched, self._host = memory.pages.link[memory.fetched], memory.links.host[chosen]
        self._crowd = memory.crowd()

    def rate(self, network: Network, bonus: Floats | float, trials: int | None) -> Floats:
        """Return the links' chances. If all links are chosen, give the `trials` of new hosts."""
        log_odds, makes_trials = self._signals["link"], self._crowd or trials is not None
        if makes_trials:
            self._signals |= HostRecords(self._memory, self._chosen).signals(self._signals)
        if self._crowd:  # among a few sites the `link` network knows better
            by_host = network(self._signals, len(self._chosen))
            log_odds = log_odds + self._crowd * (by_host - log_odds)
        chances = chances_of(log_odds + bonus)
        self._hold_citations(chances)
        if self._crowd:
            self._hold_further_pages(chances)
        if makes_trials:
            self._try_sections(chances)
        if trials:
            self._try_hosts(chances, trials)
        self._hold_noindex(chances)
        return chances

    def _hold_citations(self, chances: Floats) -> None:
        """Trust the links to a host from others, however they look, only while they pay."""
        links, pages, rows = self._memory.links, self._memory.pages, self._memory.fetched
        cited = np.flatnonzero(links.is_cited[self._chosen] & ~links.has_snippet[self._chosen])
        if not len(cited):
            return
        is_sample = links.is_cited[self._fetched] & ~pages.is_listing[rows]
        peers = Peers(self._host[cited], links.host[self._fetched[is_sample]])
        finds = peers.sum(pages.by_text[rows][is_sample]) + _PRIOR_FINDS
        chances[cited] *= (2 * finds / (peers.sum() + 2 * _PRIOR_FINDS)).clip(max=1) ** 2

    def _hold_further_pages(self, chances: Floats) -> None:
        """Rate a listing's further pages no higher than the items of its earlier ones justify."""
        links, chosen = self._memory.links, self._chosen
        further = np.flatnonzero((links.is_further_page & links.is_open)[chosen])
        if not len(further):
            return
        hopes = links.priority / TOP_PRIORITY
        hopes[chosen] = np.where(links.is_open[chosen], chances, hopes[chosen])
        hopes = np.maximum(hopes, links.outcome)
        is_listing = links.is_further_page | links.is_date | links.is_tag | links.is_category
        items, series = np.flatnonzero(~is_listing & (hopes > 0.5)), links.series[chosen[further]]
        finds = Peers(series, links.finder[items]).sum(hopes[items]) + _PRIOR_FINDS
        is_barren = self._memory.pages.new_links[self._memory.fetched] == 0
        pages = Peers(series, links.series[self._fetched]).sum(np.where(is_barren, _BARREN, 1))
        chances[further] = np.minimum(chances[further], finds / (finds + pages))

    def _hold_noindex(self, chances: Floats) -> None:
        """Put off a site that says `noindex` throughout, since its pages are never handed back."""
        links, pages, rows = self._memory.links, self._memory.pages, self._memory.fetched
        is_content = ~pages.is_listing[rows]
        is_noindex = pages.is_noindex[rows][is_content]
        if np.count_nonzero(is_noindex) >= _NOINDEX_PAGES:
            peers = Peers(self._host, links.host[self._fetched[is_content]])
            hidden = peers.sum(is_noindex)
            is_barred = hidden >= np.maximum(_NOINDEX_PAGES, _NOINDEX_SHARE * peers.sum())
            chances[is_barred] /= _NOINDEX_DIVISOR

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

    def _try_hosts(self, chances: Floats, trials: int) -> None:
        """Raise the best link of some cited hosts that have had no find."""
        links, chosen, own = self._memory.links, self._chosen, self._signals
        parents = own["mean_parent"]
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

    def _best_of_each_host(self, among: Flags, merits: Floats) -> Ints:
        """Return the place of each host's best waiting link, best first."""
        links, places = self._memory.links, np.flatnonzero(among)
        rows = self._chosen[places]
        places = places[links.is_open[rows] & ~(links.is_translation[rows] | links.holds_url[rows])]
        places = places[np.argsort(-merits[places], kind="stable")]
        return places[np.sort(np.unique(self._host[places], return_index=True)[1])]
