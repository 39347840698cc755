"""Bytes to tables, images and spectra."""
