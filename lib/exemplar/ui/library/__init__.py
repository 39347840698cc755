"""The tabs of the Library page."""
