"""A module per command, each with `add_arguments(parser)` and `run(arguments)`, which gives the exit code."""
