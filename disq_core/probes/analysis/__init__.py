"""Where a model goes wrong: a run cut into slices, and its findings in words."""
