"""One function a command. Each takes the parsed options and returns what to print."""
