"""A job: its options, what its store remembers, and how it ended."""
