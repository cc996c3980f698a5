"""The `similarity` kind: people rate how alike two questions on one sentence are."""
