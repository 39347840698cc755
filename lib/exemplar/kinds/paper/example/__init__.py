"""Simulated fabrics, readings and the example mill."""
