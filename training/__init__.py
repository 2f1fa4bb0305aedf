"""Trains the heads of the built-in extractor."""
