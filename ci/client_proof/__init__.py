"""Holds what the profiles predict against what the real clients do."""
