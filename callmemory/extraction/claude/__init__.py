"""Extraction by Claude: one request finds a call's facts, and one reconciles them."""

from callmemory.extraction.claude.extractor import ClaudeExtractor

__all__ = ["ClaudeExtractor"]
