"""Cases, their review and their reports."""
