"""The worker process, its wiring and the embedded servers."""
