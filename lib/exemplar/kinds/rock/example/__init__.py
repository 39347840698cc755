"""A simulated well."""
