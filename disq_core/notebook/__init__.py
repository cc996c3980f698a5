"""The Python API for notebooks. It needs no database, and is imported from `disq_core`."""
