"""The views of the Articles page."""
