"""Whether a job that is valid by itself has a pool and a queue in the cluster that it is meant for."""
