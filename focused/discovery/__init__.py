"""What to ask a search service for seeds, and how to read its reply. Nothing here fetches."""
