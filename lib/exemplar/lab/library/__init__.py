"""Building and curating collections."""
