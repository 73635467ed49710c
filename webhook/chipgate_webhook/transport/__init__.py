"""HTTPS: connections, request bodies and routes."""
