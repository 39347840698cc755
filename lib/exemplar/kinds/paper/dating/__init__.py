"""What a shortlist of lots says about time."""
