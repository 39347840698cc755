"""Pictures and charts of wood findings and models."""
