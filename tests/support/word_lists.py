"""A user's process reads the word lists for one query. The tests have hundreds of queries."""

from functools import cache

from focused.text import languages, wordlists


def keep_word_lists():
    """Let the guess of a query's language find the same lists in memory."""

    @cache
    def frequency_bands(*name):
        return [(frequency, set(words)) for frequency, words in wordlists.frequency_bands(*name)]

    languages.frequency_bands = frequency_bands
