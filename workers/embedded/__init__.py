"""Servers that run as children of this process, so that one command starts a whole stack."""
