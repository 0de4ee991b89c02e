"""Crawler traps: parts of the web that make up new URLs without end, and nothing new to read.

Dull pages, which say nothing new, only let their neighbours sink in the order. Links are put
off once such pages keep bringing more links like themselves, which no finite list does.
"""

import re
from collections import Counter
from collections.abc import Iterator

from cachetools import LRUCache

from focused.extract.likeness import Content
from focused.judges.farms import Farms
from focused.judges.novelty import Novelty, is_dated
from focused.judges.parameters import Parameters
from focused.judges.patterns import Breaker, Breakers, Hold, UrlPattern
from focused.net.urls import host_of, key_of, origin_of, path_of
from focused.store import Change, Entry, LinkKind, Record, Store
from focused.utils.messages import plural
from focused.verdict import IN_FARM, IN_TRAP, Judge, Judgment

TRAP = "crawler trap"

_MAX_STEPS, _MAX_REPEATS = 24, 3
_LEAST_PATIENCE, _MOST_PATIENCE, _PAGES_FOR_EACH = 5, 20, 60
_OFF_TOPIC_LEVELS, _LINKS_OF_A_CHAIN = 50, 2
_WORDS_OF_A_HEADLINE, _BRANCHES = 4, 3
_REMEMBERED, _SHOWN = 5000, 5
_FARMS = "http://*/**"


class Traps:
    """Learns from each fetched page, and says which links to hold back."""

    def __init__(
        self,
        store: Store,
        max_pages: int | None = None,
        ignored: re.Pattern[str] | None = None,
        *,
        trusts_text: bool = True,
    ) -> None:
        """No URL that matches `ignored` is taken for a trap's.

        Unless it `trusts_text` to be all that a page is worth, only a calendar is judged by it.
        """
        self._store, self._ignored, self._trusts_text = store, ignored, trusts_text
        # The smaller the budget, the sooner a trap has had its share.
        patience = max_pages // _PAGES_FOR_EACH if max_pages else _MOST_PATIENCE
        self._weight = 1 / max(_LEAST_PATIENCE, min(patience, _MOST_PATIENCE))
        kept = store.fact("traps") or {}
        self._breakers = Breakers(kept.get("breakers", ()))
        self._farms = Farms(kept.get("farms", ()))
        self._novelty, self._parameters = Novelty(), Parameters(store, self._breakers)
        self._from_earlier_runs = {name for name, each in self._breakers.items() if each.is_open}
        self._samples: LRUCache[int, Breaker] = LRUCache(_REMEMBERED)
        self._dull: LRUCache[str, bool] = LRUCache(_REMEMBERED)
        """The URLs of the latest dull pages: those that said nothing new."""
        self._put_off: Counter[str] = Counter()
        self._is_kept, self._has_news = bool(kept), False

    def holds(self, entry: Entry) -> Hold | None:
        """Return how a link is held back, if it is. Seeds, sitemaps and stored pages never are."""
        is_link = entry.kind is LinkKind.LINK and "://" in entry.parent and not entry.revisit
        if not is_link or entry.redirects or self._is_ignored(entry.url):
            return None
        if repeats_itself(entry.url):
            self._put_off[f"{origin_of(entry.url)}/ has URLs that keep growing"] += 1
            return Hold(TRAP)
        breaker, sinks = self._tripped(entry)
        if breaker is None or (sinks and entry.has_sunk):
            return None
        if breaker.samples():
            self._samples[entry.key] = breaker
            return None
        place = origin_of(entry.parent) if breaker.pattern == _FARMS else breaker.pattern
        self._put_off[f"{place[:100]} {breaker.fault}"] += not sinks
        return Hold(TRAP, sinks)

    def note(
        self,
        entry: Entry,
        content: Content,
        new_links: list[str],
        change: Change,
        *,
        is_on_topic: bool,
    ) -> None:
        """Learn from a page's first fetch. The change gets what follows for pages and links."""
        record, pattern = change.record, UrlPattern.of(entry.url)
        if record is None or self._is_ignored(entry.url):
            return
        leads = [url for url in new_links[:200] if UrlPattern.of(url).section == pattern.section]
        sampled = self._samples.pop(entry.key, None)
        for breaker in filter(None, map(self._breakers.get, pattern[:2])):
            if breaker is sampled or breaker.pattern in self._from_earlier_runs:
                self._recall(breaker)
        is_new = not record.copy_of and self._novelty.note(pattern.site, record, content, leads)
        if self._trusts_text:
            change.bands = [*change.bands, *self._parameters.bands(entry.url)]
            if is_on_topic and (keys := self._farms.note(entry, record.text)):
                self._breakers[_FARMS].fail("is a link farm", 2)
                self._blame(keys, IN_FARM, change)
                return
            if not is_new:
                self._has_news |= self._parameters.note_dull(entry.url, record.copy_of, new_links)
        if is_new and sampled and sampled.pattern not in (*pattern, _chain_of(entry.url)):
            change.released[entry.host] = TRAP
            self._succeed(None if sampled.pattern == _FARMS else sampled, entry.host, change)
        if is_new:
            self._note_new(entry, change)
        elif self._trusts_text or is_dated(entry.url):
            self._note_dull(record, content, leads, change)
        # An archive is judged by what it lists, and what branches is no mere chain.
        if is_on_topic or record.kind == "listing" or len(new_links) > _LINKS_OF_A_CHAIN:
            self._succeed(self._breakers.get(_chain_of(entry.url)), entry.host, change)
        elif any(UrlPattern.of(url).shape == pattern.shape for url in leads):
            chain = self._breakers[_chain_of(entry.url)]
            if entry.depth >= chain.failures:  # pages side by side are one level
                fault = f"has gone {_OFF_TOPIC_LEVELS} levels without the topic"
                chain.fail(fault, 1 / _OFF_TOPIC_LEVELS)

    def overrule(self) -> Change:
        """Return the change that withdraws the judgments of the ignored URLs' pages."""
        judged = self._store.verdicts.urls_judged(Judge.TRAP) if self._ignored else []
        return Change(judged={k: {Judge.TRAP: None} for k, url in judged if self._is_ignored(url)})

    def save(self, *, is_due: bool) -> None:
        """Keep a breaker that has opened at once, and its counts when that is due."""
        if self._has_news or (is_due and (self._is_kept or self._put_off)):
            farms = [sorted(each) for each in self._farms.vocabularies]
            self._store.set_fact("traps", {"breakers": self._breakers.rows(), "farms": farms})
            self._has_news, self._is_kept = False, True

    def describe(self) -> Iterator[str]:
        """Yield the summary's lines on what this run has put off."""
        if not (counts := +self._put_off) or not self._store.links.with_reason(TRAP):
            return
        yield "Set aside as crawler traps, but for a few samples:"
        for what, count in counts.most_common(_SHOWN):
            yield f"  {what} ({plural(count, 'link')})"
        if len(counts) > _SHOWN:
            yield f"  and {len(counts) - _SHOWN:,} more"
        yield (
            "To fetch these links after all, add -a traps=ignore, "
            "or -a traps=ignore:REGEX for the URLs that match."
        )

    def _tripped(self, entry: Entry) -> tuple[Breaker | None, bool]:
        """Return the breaker that holds a link back, and whether the link only sinks."""
        pattern, source = UrlPattern.of(entry.url), UrlPattern.of(entry.parent)
        chain = self._breakers.get(_chain_of(entry.url)) if source.shape == pattern.shape else None
        if breaker := (chain if chain and chain.is_open else self._parameters.tripped(entry.url)):
            return breaker, False
        if self._farms.vocabularies and self._judgment_of(entry.parent) == IN_FARM:
            shape = self._breakers.get(pattern.shape)  # a farm may link to real sites
            if not (shape and shape.successes > _LEAST_PATIENCE):
                return self._breakers[_FARMS], False
        narrows = _narrows(entry.url, entry.parent)
        breaker = self._breakers.tripped(pattern[: 2 if narrows else 1])
        if breaker is None or not breaker.is_open:
            # What a dull page links to shows soonest whether the pattern has an end.
            return None if entry.parent in self._dull else breaker, True
        if not (narrows or source.section == pattern.section):
            return breaker, True
        is_headline = len(entry.anchor.split()) >= _WORDS_OF_A_HEADLINE
        return breaker, is_headline and not self._judgment_of(entry.parent)

    def _note_new(self, entry: Entry, change: Change) -> None:
        own = UrlPattern.of(entry.url)[:2]
        shape, section = (self._breakers[pattern] for pattern in own)
        if shape.is_healthy:  # it speaks for itself alone, as a wiki's articles do beside its tools
            section.evidence = max(section.evidence - shape.evidence, 0)
            section.pages |= dict.fromkeys(section.pages.keys() & shape.pages.keys(), False)
        else:
            self._succeed(section, entry.host, change)
        self._succeed(shape, entry.host, change)
        for breaker in (shape, section):
            breaker.remember(entry.key, has_failed=False)
        # A page that led to something new was of use, whatever it said itself.
        if self._dull.pop(entry.parent, None):
            for pattern in UrlPattern.of(entry.parent)[:2]:
                if pattern not in own:
                    self._succeed(self._breakers[pattern], host_of(entry.parent), change)

    def _note_dull(self, page: Record, content: Content, leads: list[str], change: Change) -> None:
        """Real sites have dull pages too. They are evidence only if they lead to more such."""
        pattern = UrlPattern.of(page.url)
        is_numbered = "#" in pattern.shape or "?" in pattern.shape
        follows_dull = page.parent in self._dull
        self._dull[page.url] = True
        # An archive repeats what the site has shown elsewhere, but its pages differ.
        may_be_archive = is_numbered and not page.copy_of
        if not (may_be_archive and self._novelty.note(pattern.shape, page, content, leads)):
            alike = sum(UrlPattern.of(url).shape == pattern.shape for url in leads)
            is_endless = alike >= (1 if is_numbered else _BRANCHES)
            is_day = page.kind == "content" and is_dated(page.url) and is_dated(page.parent)
            self._fail(
                self._breakers[pattern.shape], page, change, is_evidence=is_endless or is_day
            )
        filters = {re.sub(r"\d", "", url) for url in leads if _narrows(url, page.url)}
        section = self._breakers[pattern.section]
        is_last_filter = follows_dull and section.failures and _narrows(page.url, page.parent)
        if len(filters) >= _BRANCHES or is_last_filter:
            self._fail(section, page, change, is_evidence=True)

    def _fail(self, breaker: Breaker, page: Record, change: Change, *, is_evidence: bool) -> None:
        breaker.fail("adds nothing new", self._weight * is_evidence)
        if page.parent and not page.copy_of:
            breaker.remember(page.key, has_failed=is_evidence)
        if breaker.is_open:
            self._blame([key for key, failed in breaker.pages.items() if failed], IN_TRAP, change)

    def _succeed(self, breaker: Breaker | None, host: str, change: Change) -> None:
        if breaker is None:
            return
        for key, has_failed in breaker.pages.items():
            if has_failed and breaker.is_open:
                change.judge(key, Judge.TRAP, None)
            breaker.pages[key] = False
        self._has_news |= breaker.is_open
        if breaker.succeed():
            change.released[host] = TRAP

    def _blame(self, keys: list[int], judgment: Judgment, change: Change) -> None:
        self._has_news |= not self._is_kept or len(keys) > 1
        for key in keys:
            change.judge(key, Judge.TRAP, judgment)

    def _recall(self, breaker: Breaker) -> None:
        """Read a pattern's pages again, since a sample may come long after them."""
        self._from_earlier_runs.discard(breaker.pattern)
        for page in filter(None, map(self._store.pages.get, breaker.pages)):
            content = Content(page)
            for scope in {breaker.pattern, origin_of(page.url)}:
                self._novelty.note(scope, page, content, page.links)

    def _judgment_of(self, url: str) -> Judgment | None:
        return self._store.verdicts.judgments([key_of(url)])[key_of(url)].get(Judge.TRAP)

    def _is_ignored(self, url: str) -> bool:
        return bool(self._ignored and self._ignored.search(url))


def _narrows(url: str, parent: str) -> bool:
    """Whether a URL is its parent's with another query or a longer end, as a filter's is."""
    path = parent.partition("?")[0]
    return url.startswith(f"{path}?" if "?" in parent or path_of(parent) == "/" else path)


def _chain_of(url: str) -> str:
    return f"{UrlPattern.of(url).shape} (a chain)"


def repeats_itself(url: str) -> bool:
    """Whether a URL has grown as a broken relative link makes it grow: `/a/a/a/a`."""
    steps = [step for step in re.split(r"[/?&]", path_of(url)) if step]
    if len(steps) <= _MAX_REPEATS:
        return False
    words = Counter(step for step in steps if not step.isdigit())
    return len(steps) > _MAX_STEPS or max(words.values(), default=0) > _MAX_REPEATS
