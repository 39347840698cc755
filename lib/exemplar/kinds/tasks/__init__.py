"""One small protocol for each thing that a kind can do."""
