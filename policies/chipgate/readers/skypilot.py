"""SkyPilot tasks. Each entry of `any_of` or `ordered`, and each accelerator of a list, is one alternative."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from chipgate.fields.cursor import ABSENT, Cursor, Value
from chipgate.fields.placeholders import has_placeholder, is_stand_in
from chipgate.readers.context import ReadContext
from chipgate.readers.launching import (
    MAX_ALTERNATIVES,
    bounded,
    built_in_gpus,
    environment,
    is_google_machine,
    is_judged,
    is_name_stand_in,
    node_layout,
    shown_name,
    verbatim,
    with_gpu,
)
from chipgate.subjects.hardware import Hardware
from chipgate.subjects.pool import Pool
from chipgate.subjects.subject import Subject, Traits
from chipgate.subjects.workload import Container, Submission, Workload

if TYPE_CHECKING:
    from chipgate.catalog.gpus import GpuTable

_KIND = "SkyPilot task"
_TRAITS = Traits(on_kubernetes=False, container_toolkit=True)
_BY_MEMORY = re.compile(r"(?:([a-z]{1,20}):)?(\d{1,9})([mgt])b\+?(?::(.*))?", re.ASCII | re.IGNORECASE)
_GB_PER_UNIT = {"m": 1 / 1024, "g": 1, "t": 1024}
_TPU_VM = re.compile(r"tpu-(v\d[a-z]{0,12}-\d{1,6})", re.ASCII | re.IGNORECASE)
_COUNT = re.compile(r"\d{1,9}(?:\.\d{0,9})?|\.\d{1,9}", re.ASCII)


class _Resources(Struct, frozen=True):
    """`resources`, with one entry of `any_of` or `ordered` laid over it."""

    outer: Cursor
    entry: Cursor

    def get(self, *keys: str) -> Cursor:
        """The first of several spellings that is written, in the entry or else outside it."""
        for layer in (self.entry, self.outer):
            if type(layer.data) is not dict:
                break
            if written := [key for key in keys if key in layer.data]:
                return layer[written[0]]
        return self.entry[keys[0]]


class _Accelerator(Struct, frozen=True):
    name: Value[str] = ABSENT
    count: Value[float] = ABSENT
    memory_gb: Value[float] = ABSENT
    other_vendor: bool = False  # it names a vendor other than NVIDIA, and no model


class _Choice(Struct, frozen=True):
    hardware: Hardware
    gpus: Value[int]
    resources: _Resources


def read(root: Cursor, context: ReadContext) -> Iterator[Subject]:
    choices = list(islice(_choices(root["resources"], context.catalog.gpus), MAX_ALTERNATIVES + 1))
    name = shown_name(root["name"])
    gpus = min((choice.gpus for choice in choices), key=lambda count: (count.value or 0, count.absent))
    tpu = any(choice.hardware.names_tpu for choice in choices)
    script = Container(
        name="run", at=root, image=_image(choices), command=verbatim([root["run"]]), env=environment(root["envs"])
    )
    yield Workload(
        kind=_KIND,
        name=name,
        at=root,
        platform="skypilot",
        traits=_TRAITS,
        gpus=gpus,
        gpus_at_least=len(choices) > MAX_ALTERNATIVES or any(choice.gpus.value != gpus.value for choice in choices),
        containers=(script,),
        layout=node_layout(root["num_nodes"].integer(1, quoted=True), gpus, tpu=tpu),
        submission=Submission(labels=choices[0].resources.get("labels")),
        **bounded([replace(choice.hardware, capacity=_capacity(choice.resources)) for choice in choices]),
    )
    # Only a pool has a runtime, and one for each of several choices would deny what another choice survives.
    runtime = choices[0].resources.get("accelerator_args")["runtime_version"].version()
    if tpu and runtime.given and len(choices) == 1:
        yield Pool(
            kind=_KIND,
            name=name,
            at=root,
            platform="skypilot",
            traits=_TRAITS,
            hardware=choices[0].hardware,
            runtime=runtime,
        )


def _choices(outer: Cursor, gpus: GpuTable) -> Iterator[_Choice]:
    any_of, ordered = outer["any_of"], outer["ordered"]
    if any_of.present and ordered.present:
        ordered.refuse("cannot be given together with any_of")
    for entry in any_of.elements() + ordered.elements() or [outer]:
        resources = _Resources(outer, entry)
        for accelerator in _accelerators(resources.get("accelerators", "gpus")):
            yield _choice(resources, accelerator, gpus)


def _choice(resources: _Resources, accelerator: _Accelerator, gpus: GpuTable) -> _Choice:
    place = resources.get("infra", "cloud").text().map(lambda text: text.strip(" /").partition("/")[0].lower())
    name = accelerator.name
    if "tpu" in (name.value or "").lower():
        # On Kubernetes the number in a name counts chips, where Google's names count cores.
        sized = _TPU_VM.fullmatch(name.value or "") if place.value in (None, "gcp") else None
        tpu_type = Value(sized[1].lower(), "written", name.at) if sized else name.at.unknown()
        return _Choice(Hardware(tpu_type=tpu_type), ABSENT, resources)
    machine_type = _machine_type(resources.get("instance_type"), place.value, gpus)
    if accelerator.other_vendor or not is_judged(name.value or "", gpus):
        return _Choice(Hardware(machine_type=machine_type), ABSENT, resources)
    on_google = place.value == "gcp" or machine_type.value is not None
    # A task may ask for part of a GPU, and then sees a whole one.
    count = accelerator.count.map(math.ceil)
    attached = count if on_google and count.value == accelerator.count.value else ABSENT
    hardware = Hardware(machine_type=machine_type, gpus_per_machine=attached, gpu_memory_gb=accelerator.memory_gb)
    hardware = with_gpu(hardware, name, gpus, "skypilot", on_google=on_google)
    return _Choice(hardware, built_in_gpus(machine_type, gpus) if count.absent else count, resources)


def _capacity(resources: _Resources) -> Value[str]:
    spot = resources.get("use_spot")
    if spot.data is None and not spot.document.partial:
        return spot.derived("on-demand")
    return spot.derived("spot" if spot.data else "on-demand") if type(spot.data) is bool else spot.unknown()


def _machine_type(cursor: Cursor, cloud: str | None, gpus: GpuTable) -> Value[str]:
    written = cursor.name()
    if written.value is None or cloud == "gcp":
        return written
    return written if cloud in (None, "*") and is_google_machine(written.value, gpus) else ABSENT


def _accelerators(cursor: Cursor) -> Iterator[_Accelerator]:
    if type(cursor.data) is dict and cursor.data:
        for key, count in cursor.entries().items():
            yield _accelerator(f"{key}:{_count_text(count)}" if count.present else key, count)
    elif type(cursor.data) is list and cursor.data:
        yield from map(_of_text, cursor.elements())
    else:
        yield _Accelerator() if cursor.data in ({}, []) else _of_text(cursor)


def _count_text(count: Cursor) -> str:
    data = count.data
    printable = type(data) in (str, float) or (type(data) is int and data.bit_length() < 64)
    return str(data) if printable else type(data).__name__


def _of_text(cursor: Cursor) -> _Accelerator:
    if type(cursor.data) is str:
        return _accelerator(cursor.data, cursor)
    missing = cursor.text()
    return _Accelerator(name=missing, count=missing.map(float))


def _accelerator(text: str, at: Cursor) -> _Accelerator:
    if by_memory := _BY_MEMORY.fullmatch(text):
        vendor, amount, unit, count = by_memory.groups()
        memory = Value(int(amount) * _GB_PER_UNIT[unit.lower()], "written", at)
        return _Accelerator(ABSENT, _count(count, at), memory, (vendor or "nvidia").lower() != "nvidia")
    name, colon, count = text.partition(":")
    if has_placeholder(name) or (is_name_stand_in(name) and not colon):
        return _Accelerator(at.unknown(), at.unknown())
    model = at.unknown() if is_name_stand_in(name) else Value(name.strip(), "written", at)
    return _Accelerator(model, _count(count if colon else None, at))


def _count(text: str | None, at: Cursor) -> Value[float]:
    if text is None:
        return Value(1, "defaulted", at)
    if _COUNT.fullmatch(text.strip()) and float(text) > 0:
        return Value(float(text), "written", at)
    if not is_stand_in(text.strip()):
        at.refuse(f"has the count {text[:40]!r}, but SkyPilot takes only one number above 0, as in H100:8")
    return at.unknown()


def _image(choices: list[_Choice]) -> Value[str]:
    """The container image, if all choices have the same. A VM image tells nothing about CUDA."""
    places = [choice.resources.get("image_id") for choice in choices]
    first = places[0]
    if any(place.data != first.data for place in places) or type(first.data) is dict:
        return first.unknown()
    image = first.text()
    if image.value is not None and not image.value.startswith("docker:"):
        return ABSENT
    return image.map(lambda reference: reference.removeprefix("docker:"))
