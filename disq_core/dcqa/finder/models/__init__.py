"""The finder's own networks."""
