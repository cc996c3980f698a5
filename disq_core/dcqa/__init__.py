"""Anchor questions as Ko et al. (2022) analyse them."""
