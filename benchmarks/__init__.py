"""Measures of speed and quality. docs/benchmarks.md gives the method."""
