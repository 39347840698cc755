"""Claims that are weighed by a likelihood ratio."""
