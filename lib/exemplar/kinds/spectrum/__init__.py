"""Spectra and hyperspectral cubes, of wood, paper or ink."""
