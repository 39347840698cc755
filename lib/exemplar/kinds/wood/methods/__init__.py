"""How wood images are described and scored."""
