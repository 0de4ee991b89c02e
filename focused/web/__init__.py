"""The web page of `scrapy serve`, on which a user starts, watches and steers crawls."""
