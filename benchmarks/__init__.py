"""Measurements of quality and speed; docs/reference/performance.md has the figures."""
