"""Which URL is fetched next: order, host readiness and budget."""
