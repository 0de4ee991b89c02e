"""Scrapy extensions: the feeds of a job, and what the user sees of a crawl."""
