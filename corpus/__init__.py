"""The English document frequencies that come with the crawler. See README.md."""
