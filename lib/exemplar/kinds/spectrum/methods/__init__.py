"""Ways of scoring a spectrum against each source."""
