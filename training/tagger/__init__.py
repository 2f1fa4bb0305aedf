"""Trains the tagger that gives redaction its second opinion."""
