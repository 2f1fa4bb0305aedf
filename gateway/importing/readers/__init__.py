"""One module for each kind of transcript file."""
