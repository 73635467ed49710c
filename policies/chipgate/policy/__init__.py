"""A site's choices: `chipgate.yaml`."""
