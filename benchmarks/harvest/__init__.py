"""How many of a crawl's fetches are on topic, for each strategy."""
