"""The store that several workers share: one schema of a PostgreSQL database."""
