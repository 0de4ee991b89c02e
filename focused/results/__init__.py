"""What a user reads out of a job: selections, search hits and the report. No Scrapy here."""
