from __future__ import annotations

from collections.abc import Iterator, Sequence

from chipgate.analysis.claims import MOST_CLAIMS, MOST_OPTIONS, MOST_REQUESTS
from chipgate.fields.cursor import Value
from chipgate.rules.context import Context
from chipgate.rules.examples.dra import GPUS, template
from chipgate.rules.messages import listed, replacing
from chipgate.rules.rule import Example, Outcomes, Problem, Undecided, rule
from chipgate.subjects.dra import ClaimSpec, Option, Request
from chipgate.subjects.pod import Claim
from chipgate.subjects.workload import Workload
from chipgate.values.selector import LONGEST

_MODES = ("ExactCount", "All")
_MOST_DEVICES = 32
_MOST_SELECTORS = 32
_MOST_SHOWN = 8


def _examples() -> tuple[Example, Example]:
    return Example(template(deviceClassName=GPUS)), Example(template(exactly={"deviceClassName": GPUS}))


@rule("dra-request", on=(ClaimSpec, Workload), about="claims", examples=_examples)
def request(subject: ClaimSpec | Workload, context: Context) -> Outcomes:
    """A claim for devices must be one that Kubernetes takes and can allocate.

    From `v1beta2` on, a request has either `exactly` or `firstAvailable`, and `deviceClassName` goes inside those; in
    `v1beta1` it is on the request itself. A template has its `devices` under `spec.spec`. A count is positive and does
    not go with `allocationMode: All`. A claim has at most 32 requests and 32 devices, and a request 8 alternatives.
    Constraints and configuration name requests that exist, and a constraint's attribute has its domain.

    Each of a pod's `resourceClaims` names either a ResourceClaim or a template, and a container that picks one
    `request` of a claim must name one that it has. Where what a pod names is neither among the inputs nor in the
    cluster, its devices cannot be counted, and that is unchecked.

    Source: https://kubernetes.io/docs/concepts/scheduling-eviction/dynamic-resource-allocation/
    """
    if isinstance(subject, ClaimSpec):
        return _of_claim(subject)
    return _of_pod(subject, subject.pod.claims) if subject.pod and subject.pod.claims else ()


def _of_claim(claim: ClaimSpec) -> Iterator[Problem]:
    if claim.misplaced and not claim.requests and type(claim.misplaced.data) is dict:
        right = "spec.spec.devices" if claim.claimants else "spec.devices"
        yield Problem(f"a {claim.kind} has its devices under {right}, not here", claim.misplaced, f"move it to {right}")
    if (count := len(claim.requests)) > MOST_REQUESTS:
        yield Problem(
            f"the claim has {count} requests, but may have at most {MOST_REQUESTS}",
            claim.requests[MOST_REQUESTS].at,
            "merge requests with a count, or use several claims",
        )
        return
    malformed = [problem for each in claim.requests for problem in _of_request(each, claim)]
    yield from malformed
    yield from _name_problems(claim.requests, "request")
    least = [min((option.number or 0 for option in each.options), default=0) for each in claim.requests]
    if not malformed and sum(least) > _MOST_DEVICES:
        yield Problem(
            f"the claim asks for {sum(least)} devices, but one claim can be given at most {_MOST_DEVICES}",
            claim.requests[least.index(max(least))].options[0].count.at,
            "the count is for one pod; spread the work over several pods, or use several claims",
        )
    yield from _references(claim)


def _of_request(request: Request, claim: ClaimSpec) -> Iterator[Problem]:
    if (misplaced := request.misplaced) and claim.flat:
        advice = "move its fields up to the request, or write apiVersion: resource.k8s.io/v1"
        yield Problem("this version of the API has no `exactly`", misplaced, advice)
    elif misplaced:
        holder = "each entry of firstAvailable" if request.first_available else "exactly"
        yield Problem(
            f"{misplaced.key} is directly on the request, as in v1beta1, but this version has it under {holder}",
            misplaced,
            f"move {misplaced.key} under {holder}",
        )
    elif request.exactly and request.first_available:
        yield Problem("a request has either exactly or firstAvailable, not both", request.at, "remove one of them")
    elif not request.options and request.complete:
        wanted = "deviceClassName" if claim.flat else "exactly: {deviceClassName: ...}"
        yield Problem("this request does not say which devices it is for", request.at, f"add {wanted}")
    elif (count := len(request.options)) > MOST_OPTIONS:
        message = f"firstAvailable has {count} alternatives, but may have at most {MOST_OPTIONS}"
        yield Problem(message, request.options[MOST_OPTIONS].at, "remove the last ones")
    else:
        yield from (problem for option in request.options for problem in _of_option(option))
        yield from _name_problems(request.first_available, "alternative")


def _of_option(option: Option) -> Iterator[Problem]:
    mode, count = option.mode, option.count
    if option.device_class.absent or option.device_class.value == "":
        yield Problem("this request names no device class", option.at, "add deviceClassName")
    if mode.value and mode.value not in _MODES:
        meant = "All" if mode.value.lower() == "all" else "ExactCount"
        message = f"allocationMode is {mode.value[:60]!r}, which Kubernetes does not know"
        yield Problem(message, mode.at, f"use {listed(_MODES)}", fix=replacing(mode.at, meant))
    elif option.takes_all and count.written and count.value:
        message = f"count is {count.value}, but allocationMode: All takes no count"
        yield Problem(message, count.at, "remove the count, or write allocationMode: ExactCount")
    elif (count.value or 0) < 0:
        yield Problem(f"count is {count.value}, but must be at least 1", count.at, "write 1")
    if len(written := [each for each in option.selectors if each.value]) > _MOST_SELECTORS:
        message = f"the request has {len(written)} selectors, but may have at most {_MOST_SELECTORS}"
        yield Problem(message, written[_MOST_SELECTORS].at, "join them with &&")
    for selector in option.selectors:
        if selector.absent:
            yield Problem("this selector has no expression", selector.at, "write it as cel: {expression: ...}")
        elif (size := len((selector.value or "").encode(errors="replace"))) > LONGEST:
            yield Problem(f"the expression has {size} bytes, but may have at most {LONGEST}", selector.at, "shorten it")


def _name_problems(entries: Sequence[Request | Option | Claim], noun: str) -> Iterator[Problem]:
    seen = set()
    for entry in entries:
        name = entry.name
        if name.absent and not entry.at.opaque:
            yield Problem(f"this {noun} has no name", entry.at, "add a name")
        elif name.value is not None and name.value in seen:
            yield Problem(f"another {noun} is already named {name.value[:63]}", name.at, "give each its own name")
        seen.add(name.value)


def _references(claim: ClaimSpec) -> Iterator[Problem]:
    for constraint in claim.constraints:
        if len(constraint.attributes) != 1 and not constraint.at.opaque:
            yield Problem("a constraint needs either matchAttribute or distinctAttribute", constraint.at, "write one")
        for attribute in constraint.attributes:
            if attribute.value and "/" not in attribute.value:
                name = attribute.value[:63]
                yield Problem(f"the attribute {name} lacks its domain", attribute.at, f"write DRIVER/{name}")
    constrained = (name for each in claim.constraints for name in each.requests)
    yield from _unknown_requests([*constrained, *claim.configured], claim)


def _unknown_requests(names: Sequence[Value[str]], claim: ClaimSpec) -> Iterator[Problem]:
    parts = [(each.name, option.name) for each in claim.requests for option in each.first_available]
    if (
        not claim.complete
        or any(each.name.value is None for each in claim.requests)
        or any(n.unknown for _, n in parts)
    ):
        return
    known = [*(each.name.value for each in claim.requests), *(f"{one.value}/{other.value}" for one, other in parts)]
    for name in names:
        if name.value and name.value not in known:
            advice = f"use {listed(known[:_MOST_SHOWN])}" if known else "add that request"
            yield Problem(f"{claim.title} has no request named {name.value[:127]}", name.at, advice)


def _of_pod(workload: Workload, claims: Sequence[Claim]) -> Iterator[Problem | Undecided]:
    yield from _name_problems(claims, "claim")
    if len(claims) > MOST_CLAIMS:
        yield Undecided(f"the pod has more than {MOST_CLAIMS} claims, so its devices are not counted", workload.at)
        return
    for claim in claims:
        named = claim.template or claim.shared
        if claim.template and claim.shared:
            if claim.template.key and claim.shared.key and claim.template.key.name and claim.shared.key.name:
                message = "a claim names either a ResourceClaim or a template, not both"
                yield Problem(message, claim.at, "keep resourceClaimTemplateName to give each pod its own devices")
        elif named is None and not claim.at.opaque and set(claim.at.entries()) <= {"name", "source"}:
            advice = "write resourceClaimTemplateName or resourceClaimName beside its name"
            yield Problem("this claim names neither a ResourceClaim nor a template", claim.at, advice)
        elif claim.is_open and not (workload.gpus.value or workload.tpus.value):
            what = f"the {named.key.kind} {named.key.name[:253]}" if named and named.key else "what this claim names"
            state = "cannot be read whole" if claim.spec else "was not found, or its copies differ"
            flag = None if claim.spec else "--cluster"
            yield Undecided(f"{what} {state}, so the pod's devices are not counted", claim.named_at, flag)
    specs = {claim.name.value: claim.spec for claim in claims if claim.name.value}
    for container in workload.containers:
        for name, part in zip(container.claims, container.claim_requests, strict=True):
            if part.value and (spec := specs.get(name.value or "")):
                yield from _unknown_requests([part], spec)
