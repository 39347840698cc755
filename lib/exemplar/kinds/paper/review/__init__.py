"""Doubts for the curator."""
