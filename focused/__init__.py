"""A focused web crawler."""
