"""Signatures: whether the claimed writer wrote a questioned one, or another person imitated it."""
