"""Kubernetes objects: a small adapter per kind says where its pods sit, and one pod reader does the rest."""
