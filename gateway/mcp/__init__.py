"""The Model Context Protocol: one call's memory as tools, for whoever holds its call token."""
