"""What follows from the scores of the depths: intervals, formations and their measured error."""
