"""A site's template: the blocks of text that most of its pages repeat."""

from collections import Counter
from collections.abc import Collection
from typing import Any
from zlib import crc32

from focused.scorers import ScoredPage
from focused.strategies.wording import Wording

_FEWEST_PAGES = 3
_SHARE_OF_PAGES = 0.7
_BLOCKS_AT_EACH_END = 200
_MAX_BLOCKS = 100_000


class Templates:
    """Finds the menus and footers that markup does not give away, host by host."""

    def __init__(self) -> None:
        self._hosts: dict[str, tuple[int, dict[int, int]]] = {}
        self._size = 0

    def learn(self, host: str, text: str) -> set[str]:
        """Note a page of a host, and return those of its blocks that are the template."""
        lines = text.split("\n", _BLOCKS_AT_EACH_END)
        if len(lines) > _BLOCKS_AT_EACH_END:
            lines += lines.pop().rsplit("\n", _BLOCKS_AT_EACH_END)[-_BLOCKS_AT_EACH_END:]
        blocks = {crc32(line.encode(errors="replace")): line for line in lines}
        pages, counts = self._take(host)
        pages += 1
        # What is on most pages is on one of the first few, so later ones add no candidates.
        for block in blocks if pages < _FEWEST_PAGES else blocks.keys() & counts:
            counts[block] = counts.get(block, 0) + 1
        if pages == 2 * _FEWEST_PAGES:
            counts = {block: count for block, count in counts.items() if count > 2}
        self._put(host, pages, counts)
        enough = max(_FEWEST_PAGES, _SHARE_OF_PAGES * pages)
        return {line for block, line in blocks.items() if counts.get(block, 0) >= enough}

    def dump(self) -> list[Any]:
        return [
            [host, pages, list(counts), list(counts.values())]
            for host, (pages, counts) in self._hosts.items()
        ]

    def load(self, dumped: list[Any]) -> None:
        for host, pages, blocks, counts in dumped:
            self._put(host, pages, dict(zip(blocks, counts, strict=True)))

    def _take(self, host: str) -> tuple[int, dict[int, int]]:
        if host not in self._hosts:
            return 0, {}
        pages, counts = self._hosts.pop(host)
        self._size -= len(counts) + 1
        return pages, counts

    def _put(self, host: str, pages: int, counts: dict[int, int]) -> None:
        self._hosts[host] = pages, counts
        self._size += len(counts) + 1
        while self._size > _MAX_BLOCKS:
            self._take(next(iter(self._hosts)))


def counts_without(page: ScoredPage, blocks: Collection[str], wording: Wording) -> Counter[str]:
    """Return a page's counts, less what these blocks of its text added to them."""
    if not blocks:
        return page.counts
    counts = page.counts.copy()
    for block in blocks:
        for term in wording.terms(block, page.language):
            if counts[term] > 1:
                counts[term] -= 1
            else:
                counts.pop(term, None)
    return counts
