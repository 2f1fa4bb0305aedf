"""Quality, on public data."""
