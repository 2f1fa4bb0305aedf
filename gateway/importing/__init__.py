"""Past calls, from transcript files to a running service."""
