"""What spectrometers and hyperspectral cameras write."""
