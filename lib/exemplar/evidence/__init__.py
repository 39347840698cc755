"""The evidence engine: from a method's scores to verdicts, and how often those are wrong."""
