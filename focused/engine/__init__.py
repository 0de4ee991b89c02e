"""What joins a job to Scrapy's engine, and what the components of one crawl share."""
