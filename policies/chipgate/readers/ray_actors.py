"""What the deployments of a Ray Serve config ask for, beside what the pods of its cluster offer to Ray."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice
from math import ceil

from chipgate.documents.embedded import documents_in
from chipgate.fields.cursor import Cursor, Value
from chipgate.fields.plain import list_at
from chipgate.subjects.workload import Actor
from chipgate.values.quantity import Quantity, parse_quantity

KEY = "ray_actor_options"
_MOST_DEPLOYMENTS = 1000  # aliases can repeat a list in every application


def actors(config: Cursor, groups: Sequence[Cursor]) -> Iterator[Actor]:
    """`config` is the string that holds the applications, and `groups` are the head's and the workers' specs."""
    if config.document.partial:
        return
    most = {"GPU": _most(groups, "gpu"), "CPU": _most(groups, "cpu")}
    for document in documents_in(config)[:1]:
        applications = _listed(Cursor.root(document), "applications")
        deployments = (each for application in applications for each in _listed(application, "deployments"))
        for deployment in islice(deployments, _MOST_DEPLOYMENTS):
            if type(deployment[KEY].data) is not dict or deployment["num_replicas"].data == 0:
                continue
            name = deployment["name"].data
            for noun, offered in most.items():
                asked = _amount(deployment[KEY][f"num_{noun.lower()}s"])
                if asked.value and offered:
                    yield Actor(name=name if type(name) is str else "", noun=noun, asked=asked, most=offered)


def _listed(at: Cursor, key: str) -> Sequence[Cursor]:
    return [each for each in at[key].elements() if type(each.data) is dict] if list_at(at.data, key) else ()


def _most(groups: Sequence[Cursor], resource: str) -> Value[Quantity] | None:
    """None unless every group tells what it offers, and one offers some."""
    offers = [_offered(group, resource) for group in groups]
    if any(offer.value is None for offer in offers):
        return None
    return max((offer for offer in offers if offer.value), key=lambda offer: offer.value or 0, default=None)


def _offered(group: Cursor, resource: str) -> Value[Quantity]:
    """As KubeRay tells `ray start`: by the group's own figure, or else by its first container's."""
    spec, stated = group["template"]["spec"], group["rayStartParams"]
    containers = _listed(spec, "containers")
    if not containers or stated.opaque or group["resources"].present or _starts_itself(containers[0]):
        return group.unknown()
    if (own := stated[f"num-{resource}s"]).present:
        return _amount(own)
    resources = containers[0]["resources"]
    limits = resources["limits"]
    if resource == "cpu":  # with neither, Ray counts those of the node
        return _amount(limits["cpu"]).map(lambda amount: ceil(amount) or None)
    if resources["claims"].present or resources.opaque or limits.opaque:
        return group.unknown()
    devices = [_amount(amount) for name, amount in limits.entries().items() if "gpu" in name or "/mig-" in name]
    return devices[0] if len(devices) == 1 else group.unknown() if devices else group.derived(0)


def _starts_itself(container: Cursor) -> bool:
    return "ray start" in str((container["command"].data, container["args"].data))


def _amount(at: Cursor) -> Value[Quantity]:
    """What is no amount is for Ray to refuse."""
    amount = parse_quantity(str(at.data)) if type(at.data) in (int, float, str) else None
    return at.unknown() if amount is None else Value(amount, "written", at)
