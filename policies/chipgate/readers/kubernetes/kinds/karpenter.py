"""Karpenter's NodePool, on AWS, EKS Auto Mode and Azure, with its node classes and NodeOverlays."""

from collections.abc import Iterator

from chipgate.catalog.clouds import INSTANCE_TYPES
from chipgate.fields.cursor import Cursor, Value
from chipgate.fields.placeholders import has_placeholder
from chipgate.readers.kubernetes.kind import Kind, Watch
from chipgate.readers.kubernetes.owner import Owner
from chipgate.readers.kubernetes.pods import read_taints
from chipgate.subjects.provisioner import CapacityOverlay, Constraint, NodeClass, Provisioner
from chipgate.subjects.subject import Key
from chipgate.values.label_values import LabelValues
from chipgate.values.quantity import Quantity

_CLASS_GROUPS = {
    "EC2NodeClass": "karpenter.k8s.aws",
    "NodeClass": "eks.amazonaws.com",
    "AKSNodeClass": "karpenter.azure.com",
}
_FORMER_KEYS = {
    INSTANCE_TYPES[1]: INSTANCE_TYPES[0],
    "beta.kubernetes.io/arch": "kubernetes.io/arch",
    "beta.kubernetes.io/os": "kubernetes.io/os",
    "failure-domain.beta.kubernetes.io/zone": "topology.kubernetes.io/zone",
    "failure-domain.beta.kubernetes.io/region": "topology.kubernetes.io/region",
}
_MOST_VALUES_SHOWN = 4
_DEFAULT_DISK = 20 * 2**30
_DEFAULT_WINDOWS_DISK = 50 * 2**30


def _node_pool(owner: Owner) -> Iterator[Provisioner]:
    spec = owner.spec
    template = spec["template"]["spec"]
    listed, labels = template["requirements"], spec["template"]["metadata"]["labels"]
    constraints = (*map(_requirement, listed.elements()), *map(_label, labels.entries().values()))
    reference = template["nodeClassRef"]
    kind, name = reference["kind"].text().value, reference["name"].name().value
    group = _class_group(reference, constraints, owner)
    yield Provisioner(
        kind=owner.kind,
        name=owner.name,
        at=owner.at,
        provides=(Key(owner.kind, owner.name),),
        provider=group if owner.catalog.provisioners.get(group or "") else None,
        constraints=constraints,
        taints=read_taints(template["taints"]),
        unsure=listed.opaque or labels.opaque or any(each.key.value is None for each in constraints),
        limits={resource: limit.quantity() for resource, limit in spec["limits"].entries().items()},
        replicas=spec["replicas"].integer(),
        node_class=Key(kind, name) if kind and name else None,
        requirements=listed.derived(len(listed.elements())),
        weight=spec["weight"].integer(),
        has_current_keys=owner.at["apiVersion"].data == "karpenter.sh/v1",
    )


def _class_group(reference: Cursor, constraints: tuple[Constraint, ...], owner: Owner) -> str | None:
    """Before v1 a pool could name its class without a group or kind, so its labels have to tell."""
    group = reference["group"].text().value or (reference["apiVersion"].text().value or "").partition("/")[0]
    if group := group or _CLASS_GROUPS.get(reference["kind"].text().value or "", ""):
        return group
    keys = [each.key.value or "" for each in constraints]
    providers = owner.catalog.provisioners.items()
    return next((name for name, each in providers if any(key.startswith(each.prefix) for key in keys)), None)


def _values(requirement: Cursor) -> list[str] | None:
    """None where one is not known. Capitals are no sign of a placeholder here: Azure has the family N, and the A100."""
    listed = requirement["values"]
    values = [each.text() for each in listed.elements()]
    known = [each.value for each in values if each.value is not None and not _stands_in(each)]
    return None if len(known) < len(values) or (listed.opaque and not known) else known


def _stands_in(value: Value[str]) -> bool:
    return len(value.value or "") > 3 and value.at.name().unknown


def _requirement(at: Cursor) -> Constraint:
    written, values = at["operator"].name(), _values(at)
    operator = written.value or ""
    shown = [value[:63] for value in (values or [])[:_MOST_VALUES_SHOWN]]
    more = " and others" if values and len(values) > len(shown) else ""
    return Constraint(
        key=at["key"].name().map(lambda key: _FORMER_KEYS.get(key, key)),
        allowed=None if values is None else LabelValues.of(operator, values),
        text=f"{operator} {', '.join(shown)}{more}".rstrip(),
        at=at,
        operator=written,
        values=None if values is None else tuple(values),
        min_values=at["minValues"].integer(),
    )


def _label(at: Cursor) -> Constraint:
    key, value = str(at.key), at.text("")
    return Constraint(
        key=at.unknown() if has_placeholder(key) else Value(_FORMER_KEYS.get(key, key), "written", at),
        allowed=None if value.value is None or _stands_in(value) else LabelValues.of("In", [value.value]),
        text=f"= {(value.value or '')[:63]}",
        at=at,
    )


def _node_class(owner: Owner) -> Iterator[NodeClass]:
    """An alias gives each machine the image with its driver, and any other term hides the image."""
    spec = owner.spec
    interfaces = spec["networkInterfaces"] if owner.kind == "EC2NodeClass" else None
    types = [each["interfaceType"].name().value for each in interfaces.elements()] if interfaces else []
    images = [spec["amiFamily"].text(), *(term["alias"].text() for term in spec["amiSelectorTerms"].elements())]
    family = next((image.value.lower() for image in images if image.value), "custom")
    resources: dict[str, Quantity] = {"vpc.amazonaws.com/efa": types.count("efa-only")} if types and all(types) else {}
    if owner.kind == "EC2NodeClass" and (disk := _largest_disk(spec, windows=family.startswith("windows"))):
        resources["ephemeral-storage"] = disk
    yield NodeClass(
        kind=owner.kind,
        name=owner.name,
        at=owner.at,
        provides=(Key(owner.kind, owner.name),),
        resources=resources,
        system=None if family == "custom" else "windows" if family.startswith("windows") else "linux",
    )


def _largest_disk(spec: Cursor, *, windows: bool) -> Quantity | None:
    """Karpenter counts one of the volumes as a node's ephemeral storage, unless it is told to use the local disks."""
    mappings = spec["blockDeviceMappings"]
    sizes = [each["ebs"]["volumeSize"].quantity().value for each in mappings.elements()]
    if not spec["instanceStorePolicy"].text().absent or mappings.opaque or None in sizes:
        return None
    return max([_DEFAULT_WINDOWS_DISK if windows else _DEFAULT_DISK, *filter(None, sizes)])


def _node_overlay(owner: Owner) -> Iterator[CapacityOverlay]:
    capacity = owner.spec["capacity"]
    yield CapacityOverlay(
        kind=owner.kind,
        name=owner.name,
        at=owner.at,
        constraints=tuple(map(_requirement, owner.spec["requirements"].elements())),
        capacity={str(resource): amount.quantity().value for resource, amount in capacity.entries().items()},
        unsure=capacity.opaque,
    )


_WATCH = Watch(optional=True)
_MARKERS = ("karpenter.sh/v1",)

KINDS = (
    Kind(
        "karpenter.sh",
        "NodePool",
        "nodepools",
        _node_pool,
        versions=("v1", "v1beta1"),
        namespaced=False,
        webhook="hardware",
        watch=_WATCH,
        markers=_MARKERS,
    ),
    Kind(
        "karpenter.sh",
        "NodeOverlay",
        "nodeoverlays",
        _node_overlay,
        versions=("v1alpha1",),
        namespaced=False,
        admitted=False,
        watch=_WATCH,
        markers=_MARKERS,
    ),
    *(
        Kind(
            group,
            kind,
            f"{kind.lower()}es",
            _node_class,
            namespaced=False,
            admitted=False,
            watch=_WATCH if kind == "EC2NodeClass" else None,  # the others change nothing that a pod can ask for
            markers=(f"{group}/v1",),
        )
        for kind, group in _CLASS_GROUPS.items()
    ),
)
