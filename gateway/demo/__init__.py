"""Sample calls through a real, temporary stack."""
