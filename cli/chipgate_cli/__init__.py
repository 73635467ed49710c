"""The `chipgate` command."""
