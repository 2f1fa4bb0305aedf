"""Hybrid search over one caller's memories."""
