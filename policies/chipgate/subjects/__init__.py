"""The few frozen shapes that readers produce and rules judge."""
