"""Deterministic Temporal workflows. They carry ids, never content."""
