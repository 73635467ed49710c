"""Rules about TPU slices: their shapes, hosts and the pods that fill them."""
