"""A call: its life, its turns, its consent and its recording."""
