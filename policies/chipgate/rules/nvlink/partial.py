"""Requests that connect only some GPUs, or split them."""

from __future__ import annotations

from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace

from chipgate.rules.context import Context
from chipgate.rules.examples.bare_metal import create_request, gpus
from chipgate.rules.messages import counted
from chipgate.rules.nvlink.bare_metal import API_GPUS, indexes_up_to, is_uuid, nvlink_gpus
from chipgate.rules.rule import Example, Label, Option, Outcomes, Problem, Undecided, rule
from chipgate.subjects.instance import Instance
from chipgate.values.release import parse_release

_LIFTED_IN = (1, 1)
_ApiVersion = Annotated[str, Meta(pattern=r"^v?[0-9]{1,4}(\.[0-9]{1,4}){1,2}$")]


def _examples() -> tuple[Example, Example]:
    split = gpus(0, 1) + gpus(2, 3, partition=11)
    return create_request(nvLinkInterfaces=split), create_request(nvLinkInterfaces=gpus(0, 1, 2, 3))


@rule(
    "nvlink-partial",
    on=Instance,
    severity="info",
    options={"api_version": Option(None, _ApiVersion | None)},
    quiet_after=("nvlink-interfaces",),
    examples=_examples,
)
def nvlink_partial(instance: Instance, context: Context) -> Outcomes:
    """A bare-metal request leaves GPUs off NVLink, or splits them over partitions.

    Both are valid, and easy to do by accident. A GPU that is not listed joins no partition, even in a VPC that has a
    default one. An update replaces the whole list, so the GPUs that it leaves out are disconnected.

    Up to v1.0.6 the API demanded that every GPU be listed and that all join one partition, and older discussions
    still say so. v1.1.0 lifted both restrictions. If your site runs an older release, name it in the option
    `api_version` (such as `"1.0.6"`) and both become errors.

    Source: https://github.com/NVIDIA/infra-controller-rest/pull/225.
    """
    version = context.option("nvlink-partial", "api_version")
    old_api = version if version and parse_release(version.removeprefix("v")) < _LIFTED_IN else None
    yield from _split(instance, old_api)
    yield from _unconnected(instance, context, old_api)


def _split(instance: Instance, old_api: str | None) -> Outcomes:
    named = [interface.partition for interface in instance.nvlink if is_uuid(interface.partition.value)]
    distinct = {str(partition.value).lower() for partition in named}
    if len(distinct) < 2:
        return
    other = next(partition for partition in named if str(partition.value).lower() != str(named[0].value).lower())
    problem = Problem(
        f"the GPUs are split over {len(distinct)} partitions, which cannot reach one another over NVLink",
        other.at,
        "if they work together, give every interface the same nvLinkLogicalPartitionId",
        related=(Label(named[0].at, "the first partition"),),
    )
    yield _refused(problem, old_api, "give every interface the same nvLinkLogicalPartitionId") if old_api else problem


def _unconnected(instance: Instance, context: Context, old_api: str | None) -> Outcomes:
    listed, at = instance.nvlink_listed.value, instance.nvlink_listed.at
    if listed is None:
        return
    if instance.request == "update" and listed < API_GPUS:
        message = f"this update lists {counted(listed, 'GPU')} and replaces the old list, so any other is disconnected"
        yield Problem(message, at, "list every GPU that should stay connected")
    if not listed:
        return
    gpus = nvlink_gpus(instance, context)
    if gpus is None and old_api:
        yield Undecided(f"API {old_api} needs every GPU listed, and the GPU count is not known", at)
    elif gpus is not None and listed < min(gpus.count, API_GPUS):
        advice = f"list deviceInstance {indexes_up_to(min(gpus.count, API_GPUS))}"
        problem = Problem(
            f"the request connects {listed} of the {gpus.count} NVLink GPUs of {gpus.fact.source}",
            at,
            f"to connect them all, {advice}",
            related=gpus.fact.related("the GPUs are counted here"),
            distant=gpus.fact.distant,
        )
        yield _refused(problem, old_api, advice) if old_api else problem


def _refused(problem: Problem, version: str, advice: str) -> Problem:
    message = f"{problem.message}; API {version} refuses that"
    return replace(problem, message=message, help=f"{advice}, or upgrade the API to 1.1.0", severity="error")
