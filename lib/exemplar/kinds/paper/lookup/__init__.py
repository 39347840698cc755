"""Find the lots that show a typed mark."""
