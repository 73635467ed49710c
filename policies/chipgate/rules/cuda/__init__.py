"""CUDA, the driver and the GPU: each must support the others."""
