"""Harvest on one web of many sites, with a search service and a delay for each host."""
