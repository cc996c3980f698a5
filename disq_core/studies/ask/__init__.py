"""The `ask` kind: people write the question that each sentence of an article answers."""
