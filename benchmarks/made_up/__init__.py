"""Runs, studies and models to measure on."""
