"""Exemplar tells an examiner where a questioned object came from."""
