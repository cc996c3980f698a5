"""The `disq` command: parse, call, print."""
