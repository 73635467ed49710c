"""Serving certificates: from files, made for the occasion, or kept in a Secret by the replicas themselves."""
