"""Setting up, running and reporting human studies."""
