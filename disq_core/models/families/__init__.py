"""Models that run on this machine, a module a kind of head."""
