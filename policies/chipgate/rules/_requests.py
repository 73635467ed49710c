"""What Kubernetes demands of a request for any extended resource, be it GPUs or TPU chips."""

from __future__ import annotations

from collections.abc import Iterator
from math import ceil

from chipgate.documents.node import Value
from chipgate.fixes import Edit, Fix
from chipgate.rules.rule import Label, Problem
from chipgate.subjects.workload import Request, Workload
from chipgate.values.quantity import Quantity, format_quantity


def request_problems(workload: Workload, resource: str, noun: str) -> Iterator[Problem]:
    """At most one problem for each container. `noun` names one unit of the resource: "GPU", "TPU chip"."""
    for container in workload.containers:
        for request in container.accelerators:
            if request.resource == resource and (problem := request_problem(request, noun)):
                yield problem


def request_problem(request: Request, noun: str) -> Problem | None:
    asked, limit = request.request.value, request.limit.value
    if limit is not None and (limit < 0 or limit.denominator != 1):
        return _not_a_count(request.resource, request.limit, limit, noun)
    if asked is None:
        return None
    if asked < 0 or asked.denominator != 1:
        return _not_a_count(request.resource, request.request, asked, noun)
    if request.limit.absent:
        return Problem(
            f"{request.resource} has a request of {asked} but no limit, and Kubernetes requires one",
            request.request.at,
            help=f"add {request.resource}: {asked} under limits",
            label="no limit goes with this",
            fix=Fix(f"set the {request.resource} limit to {asked}", (Edit(request.limit.at, asked),), safe=True),
        )
    if limit is not None and asked != limit:
        return Problem(
            f"{request.resource} has a request of {asked} and a limit of {limit}, but the two must be equal",
            request.request.at,
            help=f"set the request to {limit} or leave it out: {noun}s cannot be overcommitted",
            label=f"the request is {asked}",
            related=(Label(request.limit.at, f"the limit is {limit}"),),
        )
    return None


def _not_a_count(resource: str, written: Value[Quantity], amount: Quantity, noun: str) -> Problem:
    return Problem(
        f"{resource} is {format_quantity(amount)}, but a container can only have a whole number of {noun}s",
        written.at,
        help=f"write {max(ceil(amount), 1)}",
        label="negative" if amount < 0 else "not a whole number",
    )
