"""Pairs, articles and anchor questions, and the files that they come in."""
