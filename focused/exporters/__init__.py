"""The feed formats. Scrapy imports them all for any feed, so each loads its libraries late."""
