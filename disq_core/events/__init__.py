"""Events: the clauses of a sentence, each with a text that can stand inside a question."""
