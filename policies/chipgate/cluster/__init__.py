"""What is known about the cluster that a job is meant for."""
