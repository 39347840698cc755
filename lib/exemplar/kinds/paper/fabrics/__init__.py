"""Each lot's patterns: how they are learned, and how a sheet is weighed against them all."""
