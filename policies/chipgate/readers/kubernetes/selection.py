"""The hardware that a pod's node selector and required affinity ask for."""

from __future__ import annotations

import re
from itertools import product
from math import prod

from chipgate.catalog import Catalog
from chipgate.documents.node import Node, Value
from chipgate.readers.kubernetes.labels import hardware_from
from chipgate.readers.kubernetes.misspelt import label_value
from chipgate.subjects.hardware import Hardware
from chipgate.subjects.labels import HARDWARE_FIELDS, SLICE_TOPOLOGY, TPU_TOPOLOGY
from chipgate.subjects.pod import Labels, Pod, Requirement, selected_values

REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"

# One term's lists multiply. Past this many combinations each value is judged alone, which keeps the work linear.
_MOST_COMBINATIONS = 64
_PARTITION_PREFIX = "cloud.google.com/gke-tpu-partition-"
_PARTITION_SHAPE = re.compile(r"(\d+x\d+x\d+)-(?:id|state)")


def read_terms(affinity: Node) -> tuple[tuple[Requirement, ...], ...]:
    terms = affinity["nodeAffinity"][REQUIRED]["nodeSelectorTerms"].elements()
    return tuple(
        (
            *(_requirement(expression, on_field=False) for expression in term["matchExpressions"].elements()),
            *(_requirement(expression, on_field=True) for expression in term["matchFields"].elements()),
        )
        for term in terms
    )


def read_topology_keys(pod_affinity: Node) -> tuple[Value[str], ...]:
    return tuple(term["topologyKey"].text() for term in pod_affinity[REQUIRED].elements())


def hardware_choices(pod: Pod, catalog: Catalog) -> list[Hardware]:
    """One description for each way in which the pod's constraints can be met; never empty."""
    shape = _slice_shape(pod)
    known = {"slice_topology": shape} if shape else {}
    if not pod.terms:
        return [hardware_from(pod.selector, complete=pod.complete, **known)]
    selector = {key: value for key, value in pod.selector.items() if key in HARDWARE_FIELDS}
    choices: dict[object, Hardware] = {}
    for term in pod.terms:
        offered = _offered(term, selector)
        whole = prod(map(len, offered.values())) <= _MOST_COMBINATIONS
        combinations = _combinations(offered) if whole else _each_alone(offered)
        described = [
            (labels, hardware_from({**selector, **labels}, complete=pod.complete and whole, **known))
            for labels in combinations
        ]
        # `gpu In [a, b]` with `machine In [x, y]` means the pairs that exist, not all four.
        possible = [pair for pair in described if _machine_agrees(pair[1], catalog)] if len(described) > 1 else None
        for labels, hardware in possible or described:
            choices.setdefault(frozenset((key, value.value) for key, value in labels.items()), hardware)
    return list(choices.values())


def _requirement(expression: Node, *, on_field: bool) -> Requirement:
    key, operator = expression["key"].name(), expression["operator"].name()
    wanted = (key.value or "") if operator.value == "In" else ""
    values = tuple(label_value(wanted, value, key.at) for value in expression["values"].elements())
    if not values and expression["values"].present and expression["values"].opaque:
        values = (expression["values"].unknown(),)
    return Requirement(key, operator, values, expression, on_field)


def _offered(term: tuple[Requirement, ...], selector: Labels) -> dict[str, list[Value[str]]]:
    offered: dict[str, list[Value[str]]] = {}
    for requirement in term:
        key, operator = requirement.key.value, requirement.operator.value
        if key not in HARDWARE_FIELDS or key in selector or operator in ("NotIn", "DoesNotExist"):
            continue
        if operator != "In" or not requirement.values:
            offered.setdefault(key, [requirement.at.unknown()])
            continue
        earlier = {value.value for value in offered.get(key, ())}
        in_both = [value for value in requirement.values if value.value in earlier]
        offered[key] = in_both or list(requirement.values)
    return offered


def _combinations(offered: dict[str, list[Value[str]]]) -> list[Labels]:
    return [dict(zip(offered, values, strict=True)) for values in product(*offered.values())]


def _each_alone(offered: dict[str, list[Value[str]]]) -> list[Labels]:
    fixed = {key: values[0] for key, values in offered.items() if len(values) == 1}
    return [{**fixed, key: value} for key, values in offered.items() if len(values) > 1 for value in values]


def _machine_agrees(hardware: Hardware, catalog: Catalog) -> bool:
    machine_type = hardware.machine_type.value or ""
    if hardware.gpu.value and (gpu_machine := catalog.gpus.machine(machine_type)):
        return gpu_machine.gpu == hardware.gpu.value
    if hardware.tpu.value and (tpu_machine := catalog.tpus.machine(machine_type)):
        return tpu_machine.generation.label == hardware.tpu.value
    return True


def _slice_shape(pod: Pod) -> Value[str] | None:
    """The job's own shape, which dynamic slicing takes from an annotation or from the name of a partition label."""
    if SLICE_TOPOLOGY in pod.annotations:
        return pod.annotations[SLICE_TOPOLOGY].at.name()
    if TPU_TOPOLOGY in pod.selector:
        return None
    for key, value in selected_values(pod.selector, pod.terms):
        if key.startswith(_PARTITION_PREFIX):
            match = _PARTITION_SHAPE.fullmatch(key.removeprefix(_PARTITION_PREFIX))
            # A cube is also the unit of every larger slice, so it does not tell the job's shape.
            return value.at.derived(match[1]) if match and match[1] != "4x4x4" else value.at.unknown()
    return pod.annotations[TPU_TOPOLOGY].at.name() if TPU_TOPOLOGY in pod.annotations else None
