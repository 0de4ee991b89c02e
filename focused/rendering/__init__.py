"""Runs a page's scripts in Chromium. Only a crawl with FOCUSED_RENDER imports Playwright."""
