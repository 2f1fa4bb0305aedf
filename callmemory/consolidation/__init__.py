"""From an ended call to what is kept of it: draft, reconcile, commit, measure."""
