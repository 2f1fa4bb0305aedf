"""Forgetting: what a deletion covers, how it is carried out, and the proof."""
