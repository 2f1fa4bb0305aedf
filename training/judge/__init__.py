"""Trains the network of the built-in judge."""
