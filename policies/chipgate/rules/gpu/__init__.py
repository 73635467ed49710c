"""GPU models, machine types, requests and what a pod does with its GPUs."""
