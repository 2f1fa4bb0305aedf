"""Choosing what an agent is told, and the log of those reads."""
