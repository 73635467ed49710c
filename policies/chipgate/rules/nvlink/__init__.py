"""NVLink and InfiniBand wiring: bare-metal instance requests and Kubernetes ComputeDomains."""
