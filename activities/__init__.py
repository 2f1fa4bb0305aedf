"""Thin Temporal activities over the core."""
