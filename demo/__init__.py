"""`make demo`: a real crawl of a made-up site."""
