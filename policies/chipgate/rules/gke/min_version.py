from __future__ import annotations

from msgspec.structs import replace

from chipgate.analysis.gke import (
    Need,
    accelerator_need,
    feature_needs,
    misread_by_yaml,
    releases_of,
    required,
    runs_on_gke,
)
from chipgate.analysis.gpu import gpu_hardware
from chipgate.analysis.tpu import tpu_hardware
from chipgate.fields.cursor import NOWHERE, Value
from chipgate.rules.context import Context
from chipgate.rules.deciding import gke_versions
from chipgate.rules.examples.manifests import job, tpu_spec
from chipgate.rules.rule import Example, Label, Outcomes, Problem, Severity, Undecided, rule
from chipgate.subjects.hardware import Accelerated
from chipgate.subjects.pool import Cluster, Pool
from chipgate.subjects.workload import Workload
from chipgate.values.gke_version import GkeRange, minimum_for, standing

_ID = "gke-min-version"


def _examples() -> tuple[Example, Example]:
    text = job(tpu_spec("tpu7x", "2x2x1"))
    return Example(text, gke_version="1.33.5-gke.1080000"), Example(text, gke_version="1.34.3-gke.1318000")


@rule(_ID, on=(Workload, Pool, Cluster), options={"recommended": True}, decided_by=gke_versions, examples=_examples)
def min_version(subject: Accelerated | Cluster, context: Context) -> Outcomes:
    """The GKE version must be new enough for the machines and the features in use.

    Each TPU generation, the newer GPU machines, and features such as ML Diagnostics, flex-start and dynamic slicing
    have a first version. Floors are per minor: A4X Max needs 1.34.3-gke.1318000 on 1.34, but 1.35.0-gke.2745000 on
    1.35. MIG came later than the B200 and GB200, and sizes with a suffix later than the RTX PRO 6000. A pool also fails
    in a range where GKE is known to refuse it. A job there gets a warning, as its nodes may run another version, and
    so does a feature that is only inferred, such as GPUDirect from extra networks.

    No version has Ubuntu nodes for TPUs, A4X or a fractional G4, Windows nodes with GPUs, GKE Sandbox on a fractional
    G4, flex-start for v3 or v4, or two threads per core on `ct6e-standard-8t`.

    A prefix or alias (`1.34.`, `1.34`, `latest`) selects the newest release under it, so it fails only when all of them
    do. A manifest does not tell its cluster's version: give it with `--gke-version` or in the policy file.
    A DaemonSet passes, since it needs no node to exist.

    For tpu7x, GKE documents 1.34.0-gke.2201000, but releases before 1.34.1-gke.1829001 miscount a `2x2x1` node's chips,
    and Cluster Toolkit's guide asks for 1.34.3-gke.1318000. That last one is enforced. Set the option `recommended` to
    `false` to enforce GKE's own floor. xpk installs ML Diagnostics itself on older clusters, so it passes there.

    Source: https://docs.cloud.google.com/kubernetes-engine/docs/concepts/plan-tpus
    """
    if not runs_on_gke(subject, context.catalog) or (isinstance(subject, Workload) and subject.layout.per_node):
        return ()
    autopilot = (isinstance(subject, Cluster) and subject.autopilot) or bool(context.cluster.autopilot)
    needs, version = _needs(subject, context), context.gke_version
    if needs and _all_met(needs, releases_of(version), autopilot=autopilot):
        return ()
    return _outcomes(subject, needs, version, autopilot=autopilot)


def _all_met(needs: list[Need], releases: GkeRange | None, *, autopilot: bool) -> bool:
    """A short cut for the usual case, in which `_outcomes` would find nothing."""
    for need in needs:
        minimums = need.floor.minimums(autopilot=autopilot)
        if need.lacking_on or not (releases and minimums) or standing(releases, minimums) != "met":
            return False
        if need.floor.broken and need.floor.broken_range(releases):
            return False
    return True


def _outcomes(
    subject: Accelerated | Cluster, found_needs: list[Need], version: Value[str], *, autopilot: bool
) -> Outcomes:
    needs = []
    for need in found_needs:
        if need.lacking_on:
            message = f"no GKE version offers {need.title} on {need.lacking_on}"
            yield Problem(message, need.at, help=need.otherwise or f"leave {need.title} out")
        elif need.floor.minimums(autopilot=autopilot):
            needs.append(need)
    if not needs:
        yield from _hardware_unknown(subject)
        return
    if version.value is None:
        yield Undecided(
            f"{needs[0].title} needs a minimum GKE version, and none is known", needs[0].at, "--gke-version"
        )
    elif releases := releases_of(version):
        yield from _judged(needs, version, releases, autopilot=autopilot)
        yield from _broken(needs[0], version, releases, creates=isinstance(subject, Pool))


def _hardware_unknown(subject: Accelerated | Cluster) -> Outcomes:
    if isinstance(subject, Accelerated):
        hardware = subject.hardware
        names = [name for name in (hardware.machine_type, hardware.tpu, hardware.tpu_type, hardware.gpu) if name.given]
        if names and all(name.unknown for name in names):
            yield Undecided("the accelerator is not known, so neither is the GKE version that it needs", names[0].at)


def _needs(subject: Accelerated | Cluster, context: Context) -> list[Need]:
    if isinstance(subject, Cluster):
        return feature_needs(subject, None, context.catalog)
    tpu = context.derive(tpu_hardware)
    accelerator = tpu or context.derive(gpu_hardware)
    needs = feature_needs(subject, accelerator, context.catalog)
    if (own := accelerator_need(subject, accelerator, context.catalog)) is None:
        return needs
    if tpu and tpu.generation and tpu.generation.facts.recommended_gke:
        own = replace(own, floor=tpu.generation.floor(recommended=context.option(_ID, "recommended")))
    return [own, *needs]


def _judged(needs: list[Need], version: Value[str], releases: GkeRange, *, autopilot: bool) -> Outcomes:
    denied = False
    for need in sorted(needs, key=lambda need: need.implied):
        minimums = need.floor.minimums(autopilot=autopilot)
        verdict = standing(releases, minimums)
        if verdict == "below" and not (denied and need.implied):
            denied = denied or not need.implied
            on_autopilot = " on Autopilot" if minimums is not need.floor.since else ""
            message = (
                f"{need.title}{on_autopilot} needs GKE {required(releases, minimums)}, but {_found(version, releases)}"
            )
            verb = "upgrade the cluster to" if version.supplied else "use"
            help = f"{verb} {minimum_for(releases.lowest, minimums)} or later" + (
                need.otherwise and f", or {need.otherwise}"
            )
            yield _problem(message, help, need, version, "warning" if need.implied else None)
        elif verdict == "open" and (version.supplied or version.value == "-"):
            # An alias that creates a cluster picks the newest release. One that describes a cluster may mean any.
            reason = f"{need.title} needs GKE {required(releases, minimums)}, and {version.value} may be older or newer"
            yield Undecided(reason, need.at, "--gke-version")


def _broken(need: Need, version: Value[str], releases: GkeRange, *, creates: bool) -> Outcomes:
    if (broken := need.floor.broken_range(releases)) is None:
        return
    start, fix = broken
    if not creates:
        until = f"until {fix}" if fix else "on, with no fix that the catalog knows of"
        message = f"jobs fail on {need.title} nodes that run GKE from {start} {until}, and {_running(version)}"
        help = f"upgrade the cluster and its nodes to {fix} or later" if fix else "keep the nodes on an earlier minor"
        yield _problem(message, help, need, version, "warning")
    elif fix:
        message = f"GKE cannot create {need.title} pools from {start} until {fix}, and the version is {version.value}"
        yield _problem(message, f"use {fix} or later", need, version, None)
    else:
        message = f"GKE could not create {need.title} pools on {start}, and the catalog knows of no fix"
        yield _problem(message, "check GKE's known issues, or use an earlier minor version", need, version, "warning")


def _running(version: Value[str]) -> str:
    return f"the cluster runs {version.value}" if version.supplied else f"the version is {version.value}"


def _problem(message: str, help: str, need: Need, version: Value[str], severity: Severity | None) -> Problem:
    if version.at is NOWHERE:
        return Problem(message, need.at, help=help, severity=severity)
    return Problem(
        message, version.at, help=help, related=(Label(need.at, f"{need.title} is chosen here"),), severity=severity
    )


def _found(version: Value[str], releases: GkeRange) -> str:
    """The version in a message, as a clause that ends in what it is."""
    default = " by default" if version.defaulted else ""
    if version.supplied or releases.exact:
        return _running(version) + default
    return f'"{misread_by_yaml(version) or version.value}"{default} selects only releases that fall short'
