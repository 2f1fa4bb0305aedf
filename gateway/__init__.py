"""The ways in: HTTP API, platform webhooks, console and command line."""
