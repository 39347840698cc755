"""Holding the pages of a document against each other."""
