"""Where a crawl finds URLs that no page links to: search services, sitemaps and feeds."""
