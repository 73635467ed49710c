"""Files and folders to subjects."""
