"""Ways to score a sheet against each lot: the default, and those of the published study."""
