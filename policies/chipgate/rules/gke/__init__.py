"""Rules about GKE versions."""
