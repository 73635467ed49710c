from __future__ import annotations

from msgspec.structs import replace

from chipgate.documents.node import NOWHERE, Value
from chipgate.rules._tpu_plan import tpu_plan
from chipgate.rules.context import Context
from chipgate.rules.gke._needs import Need, accelerator_need, feature_needs
from chipgate.rules.gke._versions import found, releases_of, required
from chipgate.rules.rule import Example, Label, Outcomes, Problem, Severity, Undecided, rule
from chipgate.subjects.hardware import Accelerated
from chipgate.subjects.pool import Cluster, Pool
from chipgate.subjects.workload import Workload
from chipgate.values.gke_version import GkeRange, minimum_for, standing

_ID = "gke-min-version"


def _examples() -> tuple[Example, Example]:
    from chipgate.rules._examples import job, tpu_spec

    text = job(tpu_spec("tpu7x", "2x2x1"))
    return Example(text, gke_version="1.33.5-gke.1080000"), Example(text, gke_version="1.34.3-gke.1318000")


@rule(_ID, on=(Workload, Pool, Cluster), options={"recommended": True}, examples=_examples)
def min_version(subject: Accelerated | Cluster, context: Context) -> Outcomes:
    """The GKE version must be new enough for the machines and the features in use.

    Each TPU generation, the newer GPU machines, and features such as ML Diagnostics, flex-start and dynamic slicing
    have a first version. Floors are per minor: A4X Max needs 1.34.3-gke.1318000 on 1.34, but 1.35.0-gke.2745000 on
    1.35. A pool also fails in a range where GKE is known to refuse it. A feature that is only inferred, such as
    GPUDirect from extra networks, gets a warning. No version has flex-start for v3 or v4.

    A prefix or alias (`1.34.`, `1.34`, `latest`) selects the newest release under it, so it fails only when all of them
    do. A manifest does not tell its cluster's version: give it with `--gke-version` or in the policy file.
    A DaemonSet passes, since it needs no node to exist.

    For tpu7x, GKE documents 1.34.0-gke.2201000, but releases before 1.34.1-gke.1829001 miscount a `2x2x1` node's chips,
    and Cluster Toolkit's guide asks for 1.34.3-gke.1318000. That last one is enforced. Set the option `recommended` to
    `false` to enforce GKE's own floor. xpk installs ML Diagnostics itself on older clusters, so it passes there.

    Source: https://docs.cloud.google.com/kubernetes-engine/docs/concepts/plan-tpus
    """
    if subject.platform != "kubernetes" or (isinstance(subject, Workload) and subject.layout.per_node):
        return ()
    autopilot = (isinstance(subject, Cluster) and subject.autopilot) or bool(context.cluster.autopilot)
    needs, version = _needs(subject, context), context.gke_version
    if needs and not isinstance(subject, Pool) and _all_met(needs, releases_of(version), autopilot=autopilot):
        return ()
    return _outcomes(subject, needs, version, autopilot=autopilot)


def _all_met(needs: list[Need], releases: GkeRange | None, *, autopilot: bool) -> bool:
    for need in needs:
        minimums = need.floor.minimums(autopilot=autopilot)
        if need.lacking_on or not (releases and minimums) or standing(releases, minimums) != "met":
            return False
    return True


def _outcomes(
    subject: Accelerated | Cluster, found_needs: list[Need], version: Value[str], *, autopilot: bool
) -> Outcomes:
    needs = []
    for need in found_needs:
        if need.lacking_on:
            message = f"no GKE version offers {need.title} on {need.lacking_on}"
            yield Problem(message, need.at, help=f"leave {need.title} out, or choose a newer TPU")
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
        if isinstance(subject, Pool):
            yield from _broken(needs[0], version, releases)


def _hardware_unknown(subject: Accelerated | Cluster) -> Outcomes:
    if isinstance(subject, Accelerated):
        hardware = subject.hardware
        names = [name for name in (hardware.machine_type, hardware.tpu, hardware.tpu_type, hardware.gpu) if name.given]
        if names and all(name.unknown for name in names):
            yield Undecided("the accelerator is not known, so neither is the GKE version that it needs", names[0].at)


def _needs(subject: Accelerated | Cluster, context: Context) -> list[Need]:
    needs = feature_needs(subject, context)
    if isinstance(subject, Cluster) or (own := context.derive(accelerator_need)) is None:
        return needs
    plan = context.derive(tpu_plan)
    if plan and plan.generation and plan.generation.facts.recommended_gke:
        own = replace(own, floor=plan.generation.floor(recommended=context.option(_ID, "recommended")))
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
                f"{need.title}{on_autopilot} needs GKE {required(releases, minimums)}, but {found(version, releases)}"
            )
            verb = "upgrade the cluster to" if version.state == "supplied" else "use"
            help = f"{verb} {minimum_for(releases.lowest, minimums)} or later" + (
                need.otherwise and f", or {need.otherwise}"
            )
            yield _problem(message, help, need, version, "warning" if need.implied else None)
        elif verdict == "open" and (version.state == "supplied" or version.value == "-"):
            # An alias that creates a cluster picks the newest release. One that describes a cluster may mean any.
            reason = f"{need.title} needs GKE {required(releases, minimums)}, and {version.value} may be older or newer"
            yield Undecided(reason, need.at, "--gke-version")


def _broken(need: Need, version: Value[str], releases: GkeRange) -> Outcomes:
    if (broken := need.floor.broken_range(releases)) is None:
        return
    start, fix = broken
    if fix:
        message = f"GKE cannot create {need.title} pools from {start} until {fix}, and the version is {version.value}"
        yield _problem(message, f"use {fix} or later", need, version, None)
    else:
        message = f"GKE could not create {need.title} pools on {start}, and the catalog knows of no fix"
        yield _problem(message, "check GKE's known issues, or use an earlier minor version", need, version, "warning")


def _problem(message: str, help: str, need: Need, version: Value[str], severity: Severity | None) -> Problem:
    if version.at is NOWHERE:
        return Problem(message, need.at, help=help, severity=severity)
    return Problem(
        message, version.at, help=help, related=(Label(need.at, f"{need.title} is chosen here"),), severity=severity
    )
