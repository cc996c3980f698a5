"""Training a finder, a stage at a time."""
