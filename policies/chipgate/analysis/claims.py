"""A workload with the devices that its DRA claims bring, so that rules count them like any others."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from chipgate.analysis.gpu import gpu_hardware
from chipgate.analysis.tpu import tpu_hardware
from chipgate.catalog import Catalog
from chipgate.catalog.devices import Device
from chipgate.fields.cursor import ABSENT, Cursor, Value
from chipgate.subjects.dra import ClaimSpec, DeviceClass, Option, Request
from chipgate.subjects.links import Follow, nearby
from chipgate.subjects.pod import Claim, Pod
from chipgate.subjects.subject import Key
from chipgate.subjects.workload import Container, DeviceRequest, Layout, Workload
from chipgate.values.quantity import Quantity
from chipgate.values.selector import Field, selects

MOST_REQUESTS = 32  # in one claim, as the API server allows
MOST_OPTIONS = 8
MOST_CLAIMS = 32  # that are followed for one pod, since containers and requests multiply


class _Taken(Struct, frozen=True):
    """What one request of a claim brings."""

    claim: Claim
    request: str | None
    device: Device
    number: int | None
    at_least: bool  # another of its alternatives brings more, or another claim may

    def with_more(self) -> _Taken:
        """The rules about TPUs need the exact number."""
        return replace(self, number=None) if self.device.counts_as == "tpus" else replace(self, at_least=True)


def with_claims(workload: Workload, follow: Follow, catalog: Catalog) -> Workload:
    """`pod.requests` stays as it is: neither the scheduler nor a quota counts a claim as that resource."""
    if workload.pod is None or not (workload.pod.claims or workload.layout.roles):
        return workload
    counter = _Counter(workload, follow, catalog)
    pod = counter.resolved(workload.pod)
    taken = counter.taken(pod)
    divided = any(catalog.devices.is_partition_class(each.device_class.value) for each in _options(pod))
    claimed = replace(
        workload,
        pod=replace(pod, requests_mig=pod.requests_mig or divided),
        tpus=_plus(workload.tpus, [each for each in taken if each.device.counts_as == "tpus"]),
        gpus=_plus(workload.gpus, [each for each in taken if each.device.counts_as == "gpus"]),
        gpus_at_least=any(each.at_least for each in taken),
        containers=tuple(_equipped(container, taken) for container in workload.containers),
    )
    return replace(claimed, layout=counter.layout(claimed, taken))


def class_of(option: Option, workload: Workload, follow: Follow) -> DeviceClass | None:
    return nearby(follow(Key("DeviceClass", option.device_class.value or ""), origin=workload), DeviceClass)


def claimed_device(option: Option, workload: Workload, follow: Follow, catalog: Catalog) -> Device | None:
    """The accelerator of which it asks for whole ones: by a vendor's class, or a site's that selects just those."""
    name = option.device_class.value
    if known := catalog.devices.of_class(name):
        return known
    if name is None or (device_class := class_of(option, workload, follow)) is None:
        return None
    expressions = [each.value or "" for each in device_class.selectors]

    def rules_out(driver: str, **attributes: str) -> bool:
        fields = {Field("attributes", driver, key): value for key, value in attributes.items()}
        return any(selects(each, driver, fields) is False for each in expressions if "has(" not in each)

    for device in catalog.devices.judged if rules_out("another.driver") else ():
        if (dra := device.dra) and not rules_out(dra.name):
            return device if not dra.partition_classes or rules_out(dra.name, **dra.partition_attributes) else None
    return None


def _options(pod: Pod) -> Iterator[Option]:
    return (option for claim in pod.claims if claim.spec for option in claim.spec.options)


class _Counter(Struct, frozen=True):
    workload: Workload
    follow: Follow
    catalog: Catalog

    def resolved(self, pod: Pod) -> Pod:
        return pod if len(pod.claims) > MOST_CLAIMS else replace(pod, claims=tuple(map(self._with_spec, pod.claims)))

    def _with_spec(self, claim: Claim) -> Claim:
        named = claim.template or claim.shared
        link = self.follow(named.key, origin=self.workload) if named and named.key else None
        if link is None or not isinstance(spec := link.subject, ClaimSpec):
            return replace(claim, made_by_domain=link is not None)
        if len(spec.requests) > MOST_REQUESTS or any(len(each.options) > MOST_OPTIONS for each in spec.requests):
            return claim
        is_channel = any(self.catalog.devices.is_channel_class(each.device_class.value) for each in spec.options)
        return replace(claim, spec=spec, distant=link.distant, made_by_domain=is_channel)

    def taken(self, pod: Pod) -> list[_Taken]:
        # A pod that names one ResourceClaim twice has its devices once, and which container has them is left open.
        named = [claim.shared.key for claim in pod.claims if claim.shared]
        repeats = len(set(named)) < len(named)
        taken = [
            each
            for claim in pod.claims
            for request in (claim.spec.requests if claim.spec else ())
            for each in self._of_request(claim, request)
        ]
        if repeats:
            return [replace(each, number=None) for each in taken]
        return [each.with_more() for each in taken] if any(claim.is_open for claim in pod.claims) else taken

    def _of_request(self, claim: Claim, request: Request) -> Iterator[_Taken]:
        devices = [claimed_device(option, self.workload, self.follow, self.catalog) for option in request.options]
        for device in dict.fromkeys(filter(None, devices)):
            numbers = {
                self._number(option, device) if other is device else None
                for option, other in zip(request.options, devices, strict=True)
            }
            varies = len(numbers) > 1
            known = None not in numbers and not (varies and device.counts_as == "tpus")
            least = min(filter(None, numbers)) if known else None
            yield _Taken(claim, request.name.value, device, least, known and varies)

    def _number(self, option: Option, device: Device) -> int | None:
        if option.shares or option.admin.value is not False:
            return None
        if not option.takes_all:
            return option.number
        is_narrowed = option.selectors or self.catalog.devices.of_class(option.device_class.value) is None
        if is_narrowed or self.workload.alternatives:
            return None
        if device.counts_as == "tpus":
            tpu = tpu_hardware(self.workload, self.catalog)
            return tpu.per_host if tpu and (tpu.machine or len(tpu.host_sizes) == 1) else None
        machine = gpu_hardware(self.workload, self.catalog).machine
        return (machine.gpus or None) if machine else None

    def layout(self, workload: Workload, taken: Sequence[_Taken]) -> Layout:
        """The reader counted the group's devices without its claims."""
        layout = workload.layout
        if not layout.roles:
            if not taken or layout.pooled.unknown:
                return layout
            own, at = workload.tpus if workload.tpus.given else workload.gpus, taken[0].claim.named_at
            together = layout.gang or layout.pools_replicas
            return replace(layout, pooled=_pooled([(own, layout.replicas, taken)], at) if together else own)
        return self._of_roles(layout, bool(taken))

    def _of_roles(self, layout: Layout, takes_part: bool) -> Layout:
        members, selectors, roles, at = [], [], [], None
        for role in layout.roles:
            pod = self.resolved(role.pod)
            roles.append(replace(role, pod=pod))
            theirs = self.taken(pod)
            hidden = next((claim for claim in pod.claims if claim.is_open), None) if role.devices.absent else None
            devices = hidden.at.unknown() if hidden else _plus(role.devices, theirs)
            at = at or (hidden.at if hidden else theirs[0].claim.at if theirs else None)
            if devices.given and devices.value != 0:
                members.append((devices, role.pods, theirs))
                selectors.append({key: each.value for key, each in pod.selector.items()})
        if at is None:
            return layout
        counts = [pods for _, pods, _ in members]
        pods = layout.pods
        if takes_part or (pods.given and any(theirs for _, _, theirs in members)):
            alike = all(each == selectors[0] for each in selectors) and all(each.value for each, _, _ in members)
            known = alike and all(count.value is not None for count in counts)
            total = sum(count.value or 0 for count in counts)
            pods = counts[-1].at.unknown() if not known else counts[-1].at.derived(total) if total > 0 else ABSENT
        fields = layout.counts if pods is layout.pods else ()
        return replace(layout, pods=pods, counts=fields, pooled=_pooled(members, at), roles=tuple(roles))


def _pooled(members: Iterable[tuple[Value[Quantity], Value[int], Sequence[_Taken]]], at: Cursor) -> Value[Quantity]:
    total: Quantity = 0
    for devices, pods, taken in members:
        uneven = any(each.at_least or (each.claim.shared and pods.value != 1) for each in taken)
        if devices.value is None or pods.value is None or uneven:
            return at.unknown()
        total += devices.value * pods.value
    return at.derived(total)


def _plus(requested: Value[Quantity], taken: Sequence[_Taken]) -> Value[Quantity]:
    """Placed at the pod's claim, since what that names may be in no file."""
    if not taken:
        return requested
    at = taken[0].claim.named_at
    if (requested.unknown and requested.given) or any(each.number is None for each in taken):
        return at.unknown()
    return at.derived((requested.value or 0) + sum(each.number or 0 for each in taken))


def _equipped(container: Container, taken: Sequence[_Taken]) -> Container:
    by_device: dict[Device, list[_Taken]] = {}
    uses: dict[str | None, list[Value[str]]] = {}
    for name, request in zip(container.claims, container.claim_requests, strict=True):
        uses.setdefault(name.value, []).append(request)
    for each in taken if uses else ():
        parts = uses.get(each.claim.name.value, ())
        if None in uses or any(part.unknown and part.given for part in parts):
            by_device.setdefault(each.device, []).append(replace(each, number=None))
        elif any(not part.value or part.value.partition("/")[0] == each.request for part in parts):
            by_device.setdefault(each.device, []).append(each)
    amounts = {device: _plus(ABSENT, own) for device, own in by_device.items()}
    claimed = (DeviceRequest(device.resource, amount, amount, device, True) for device, amount in amounts.items())
    return replace(container, accelerators=(*container.accelerators, *claimed)) if amounts else container
