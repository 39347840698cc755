"""Charts and tables of marks and of lots in time."""
