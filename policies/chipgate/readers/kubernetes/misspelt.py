"""Near misses that would otherwise pass unseen: the API server refuses them, or no node ever matches."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache

from chipgate.documents.node import Node, Value
from chipgate.subjects.labels import COMPUTE_CLASS, HARDWARE_FIELDS, TPU_TOPOLOGY
from chipgate.subjects.workload import GPU_RESOURCE, TPU_RESOURCE
from chipgate.values.names import is_one_slip_from, stray_character, without_strays

_LABELS = frozenset((*HARDWARE_FIELDS, COMPUTE_CLASS))
_LONGEST = 64  # a longer name is near none of ours, and is not worth remembering
_PLACES = (("resources", "limits"), ("resources", "requests"))


def check_resource_name(name: str, at: Node) -> None:
    if len(name) < _LONGEST and (meant := _meant_resource(name)):
        at.refuse(f"is no resource that a node offers{_because(name)}; write {meant}")


def check_resource_place(at: Node, route: tuple[str, ...] = ()) -> None:
    """Looks through a container that asks for no accelerator for one under the wrong key, or at the wrong depth."""
    if type(at.data) is not dict or route in _PLACES or len(route) > 2:
        return
    for key, entry in at.data.items():
        if key in (TPU_RESOURCE, GPU_RESOURCE):
            at[key].refuse(f"is under {'.'.join(route) or 'the container'}, but counts only under resources.limits")
        elif type(entry) is dict:
            check_resource_place(at[key], (*route, str(key)))


def label_value(key: str, at: Node, key_at: Node) -> Value[str]:
    """The value at `at` that a pod asks a node's label to have."""
    value = at.name()
    if key not in _LABELS:
        if len(key) < _LONGEST and (meant := _meant_label(key)):
            key_at.refuse(f"names a label that no node has{_because(key)}; write {meant}")
    elif key != TPU_TOPOLOGY and value.value and (stray := stray_character(value.value)):  # which has its own rule
        at.refuse(f"holds {stray}, which no label value may")
        return at.unknown()
    return value


def refuses_kind(obj: Node, group: str, kind: str, known: Iterable[tuple[str, str]]) -> bool:
    """Whether this is a kind that we read, in another letter case or with a stray character."""
    typed = _bare(group), _bare(kind).rstrip(".")
    for known_group, known_kind in known:
        if not group and kind == known_kind and known_group in ("apps", "batch"):
            obj["apiVersion"].refuse(f"has no {kind}; write {known_group}/v1")
            return True
        if typed == (known_group, known_kind.lower()):
            field, text, meant = (
                ("kind", kind, known_kind) if kind != known_kind else ("apiVersion", group, known_group)
            )
            obj[field].refuse(f"has {text[:60]!r}, which the API server does not know{_because(text)}; write {meant}")
            return True
    return False


@lru_cache(maxsize=256)
def _meant_resource(name: str) -> str | None:
    """A vendor has names of its own, such as nvidia.com/vgpu, so only its domain may be off by a letter."""
    domain, _, device = _bare(name).removeprefix("cloud.").rpartition("/")
    for resource in (TPU_RESOURCE, GPU_RESOURCE):
        right_domain, _, right_device = resource.partition("/")
        near = domain in ("", right_domain.removesuffix(".com")) or is_one_slip_from(domain, right_domain)
        if near and device.removesuffix("s") == right_device and name != resource:
            return resource
    return None


@lru_cache(maxsize=256)
def _meant_label(key: str) -> str | None:
    """Only GKE's own labels may be off by a letter: sites and NVIDIA's tools name others much alike."""
    bare = _bare(key)
    if bare in _LABELS:
        return bare
    return next((own for own in _LABELS if own.startswith("cloud.google.com/") and is_one_slip_from(bare, own)), None)


def _bare(text: str) -> str:
    return without_strays(text).lower()


def _because(text: str) -> str:
    return f", as it holds {stray}" if (stray := stray_character(text)) else ""
