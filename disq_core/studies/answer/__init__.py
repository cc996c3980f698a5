"""The `answer` kind: people pick the sentences that answer an anchor question."""
