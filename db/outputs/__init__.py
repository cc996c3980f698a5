"""What models gave, other than a probe's results."""
