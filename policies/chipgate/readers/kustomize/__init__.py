"""Which documents kustomize changes before they are applied, so that they are not judged as if they were final.

The fields are those of https://github.com/kubernetes-sigs/kustomize, api/types/kustomization.go.
"""

from chipgate.readers.kustomize.overlays import KUSTOMIZATION_NAMES, Overlays, is_kustomization

__all__ = ["KUSTOMIZATION_NAMES", "Overlays", "is_kustomization"]
