"""Reads numbers, dates, sentences and words. What to do with them is each feature's own rule."""
