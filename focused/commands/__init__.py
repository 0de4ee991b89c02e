"""The project's `scrapy` commands.

Scrapy imports all of them at every start, so each imports what it needs only when it runs.
"""
