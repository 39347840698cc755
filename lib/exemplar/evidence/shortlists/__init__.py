"""The engine for methods that score every source: conformal limits, shortlists and claims."""
