"""A reader for each instrument's own format. Each is imported only when such a file turns up."""
