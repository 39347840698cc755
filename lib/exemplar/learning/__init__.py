"""Classifiers, calibration, splits, metrics and the vision backbone."""
