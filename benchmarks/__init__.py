"""Measurements of quality and speed; docs/performance.md has the figures."""
