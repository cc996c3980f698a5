"""The `label` kind: people judge the answers that models gave."""
