"""A whole text: where it holds together, and the question that each sentence answers."""
