"""Rules about input that could not be read."""
