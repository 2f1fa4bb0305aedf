"""The SQL records, which are the truth."""
