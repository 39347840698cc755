"""What the screens act on: the address, and what one browser session holds. Never a widget."""
