"""A collection or a case as one file, for another home. What arrives is untrusted."""
