"""Synthetic questions to pretrain a finder on."""
