"""URLs, addresses and robots.txt. Nothing here fetches."""
