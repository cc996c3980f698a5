"""The kinds of human study: their items, responses and reports."""
