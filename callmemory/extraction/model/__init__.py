"""Extraction by a language model: one request proposes facts, and one verifies and reconciles."""
