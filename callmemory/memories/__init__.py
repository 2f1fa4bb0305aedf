"""A memory, its history, direct edits, and the cache of each caller's memories."""
