"""CPU for a page, beside other crawlers."""
