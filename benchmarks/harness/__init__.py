"""What the measures run against: real processes, a client for them, and the peer."""
