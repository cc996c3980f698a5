"""Models that find the sentence which answers an anchor question, and their training."""
