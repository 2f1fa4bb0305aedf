"""From a redacted call to checked facts, and from facts to verdicts."""
