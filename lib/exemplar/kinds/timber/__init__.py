"""What wood images and spectra share: taxa, and whether a timber is protected. It is not a kind itself."""
