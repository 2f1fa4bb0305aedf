"""A small learned model that reads a call word by word, as a second opinion on the rules."""
