"""Signed events, which tell a tenant's own systems what has happened."""
