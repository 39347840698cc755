"""How photographs of rock are described and scored."""
