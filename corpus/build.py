"""Write the English table again: `python -m corpus.build`, from the project's root."""

import gzip
from collections import defaultdict
from pathlib import Path

from focused.text.background import DOCUMENTS, ENGLISH_TABLE, PAGE_LENGTH, document_frequency
from focused.text.wordlists import frequency_bands

HEADER = f"""\
# How many of {DOCUMENTS} English pages hold a word: an estimate, not a count.
# Made from wordfreq 3.1 by Robyn Speer, and shared like its data under CC BY-SA 4.0.
# Each line is a document frequency, a tab, and the words that have it.
"""


def english_table() -> str:
    """Return the text of the table. A frequency of 1 goes without saying."""
    rows: dict[int, list[str]] = defaultdict(list)
    for frequency, words in frequency_bands("en", "large"):
        if (count := document_frequency(frequency * PAGE_LENGTH)) > 1:
            rows[count] += filter(_is_word, words)
    return HEADER + "".join(
        f"{count}\t{' '.join(sorted(words))}\n" for count, words in rows.items() if words
    )


def _is_word(entry: str) -> bool:
    # wordfreq writes any number of several digits as zeros, and lists emoji too.
    return entry[0].isalnum() and (len(entry) == 1 or "0" not in entry)


if __name__ == "__main__":
    data = gzip.compress(english_table().encode(), mtime=0)
    Path(__file__).with_name(ENGLISH_TABLE).write_bytes(data)
