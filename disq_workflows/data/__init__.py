"""Importing, correcting and exporting datasets."""
