"""`--render`: checks what Helm and kustomize make, and points at what it was made from."""
