"""Long work: the kinds of job, their queue and their one runner."""
