"""Charts and pictures of spectra."""
