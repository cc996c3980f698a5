"""Ways to question a model on a pair, a package each, and what they all share."""
