"""Text to plain data, and a route of keys back to a line and column."""
