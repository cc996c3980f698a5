"""Estimates with intervals, and agreement between raters."""
