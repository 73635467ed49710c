"""Ways to switch the linter on over findings that already exist."""
