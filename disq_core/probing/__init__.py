"""Events, questions, answers, the matrix, its flags and the run summary."""
