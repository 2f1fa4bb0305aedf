"""Importing memories, not calls: from Mem0, or from a user's own export."""
