"""Pictures and charts of depth findings and methods."""
