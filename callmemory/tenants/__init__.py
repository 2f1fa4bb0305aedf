"""Tenants: their keys and roles, and their policy."""
