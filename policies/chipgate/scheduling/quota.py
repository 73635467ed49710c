"""Whether a ClusterQueue's flavors could ever hold some pod sets, with all that the queue may borrow."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from msgspec import Struct

from chipgate.scheduling.charging import Requests
from chipgate.subjects.links import Link
from chipgate.subjects.queue import NESTED_COHORTS, ClusterQueue, FlavorQuotas, Quota
from chipgate.subjects.subject import Key
from chipgate.values.quantity import Quantity

Summary = Callable[[Key, Callable[[list[Link]], Any]], Any]  # a rule's `Context.summary`
Room = Callable[[FlavorQuotas, str], Quantity | None]  # how much of a resource a flavor has; None for no known end

_MOST_STEPS = 2000  # of the search for a flavor for each pod set
_MOST_COHORTS = 256  # of one tree


class TooLargeError(Exception):
    """The question is past a limit on the work for one job. The message says which."""


class Share(Struct, frozen=True, eq=False):
    """What one pod set takes from one resource group, all of it from one of `flavors`."""

    name: str
    pods: int
    requests: Requests  # of one pod
    flavors: tuple[FlavorQuotas, ...]

    def needs(self, resource: str) -> Quantity:
        amount = self.requests.get(resource)
        return self.pods * max(amount.value or 0, 0) if amount else 0


class Shortfall(Struct, frozen=True):
    shares: tuple[Share, ...]
    flavors: tuple[FlavorQuotas, ...]
    resource: str
    room: Quantity  # in those flavors together. Where it is enough, the pod sets cannot be divided among them

    @property
    def needed(self) -> Quantity:
        return sum(share.needs(self.resource) for share in self.shares)


class _Lent(Struct, frozen=True):
    members: frozenset[str]
    amounts: Mapping[tuple[str, str], Quantity | None]  # by flavor and resource


class Quotas:
    """The measures of `Room` in one queue."""

    def __init__(self, queue: ClusterQueue, summary: Summary) -> None:
        self._queue, self._summary = queue, summary
        self._lenders: list[_Lent] | None = None

    def at_most(self, entry: FlavorQuotas, resource: str) -> Quantity | None:
        """Whatever the rest of its cohort has."""
        quota = entry.quotas.get(resource)
        if quota is None or quota.nominal.value is None:
            return None
        if self._queue.cohort is None:
            return max(quota.nominal.value, 0)
        limit = quota.borrowing_limit.value
        return None if limit is None else max(quota.nominal.value + limit, 0)

    def own(self, entry: FlavorQuotas, resource: str) -> Quantity | None:
        """Without borrowing."""
        quota = entry.quotas.get(resource)
        return None if quota is None or quota.nominal.value is None else max(quota.nominal.value, 0)

    def with_loans(self, entry: FlavorQuotas, resource: str) -> Quantity | None:
        """With what the known members can lend."""
        quota, cohort, most = entry.quotas.get(resource), self._queue.cohort, self.at_most(entry, resource)
        if cohort is None or quota is None or quota.nominal.value is None:
            return most
        if self._lenders is None:
            tree = self._summary(NESTED_COHORTS, _trees).get(cohort, (cohort,))
            if len(tree) > _MOST_COHORTS:
                raise TooLargeError(f"its queue borrows in a tree of more than {_MOST_COHORTS} cohorts")
            self._lenders = [self._summary(each, _lent) for each in tree]
        amounts = [each.amounts.get((flavor_name(entry), resource), 0) for each in self._lenders]
        if not amounts or None in amounts:
            return most
        own = _lendable(quota) if any(self._queue.title in each.members for each in self._lenders) else 0
        total = max(quota.nominal.value, 0) + max(sum(filter(None, amounts)) - (own or 0), 0)
        return total if most is None else min(total, most)


def covered_by(quotas: ClusterQueue) -> set[str]:
    return {resource for group in quotas.groups for resource in group.covered}


def flavor_name(entry: FlavorQuotas) -> str:
    return entry.flavor.key.name if entry.flavor.key else "a placeholder"


def unknown_quota(share: Share) -> str | None:
    """A resource that it asks for, and whose quota in one of its flavors is a placeholder."""
    quotas = (pair for entry in share.flavors for pair in entry.quotas.items())
    return next((name for name, quota in quotas if quota.nominal.unknown and name in share.requests), None)


def shortfall_alone(share: Share, room: Room) -> Shortfall | None:
    """Where no flavor holds it, in the one that comes closest."""
    found = []
    for entry in share.flavors:
        if (short := _lacking((share,), (entry,), room)) is None:
            return None
        found.append(short)
    return max(found, key=lambda short: short.room / short.needed, default=None)


def shortfall_together(shares: Sequence[Share], room: Room) -> Shortfall | None:
    """For pod sets of which each fits alone: those that are given the same flavor add up."""
    options = {
        share: {id(entry): entry for entry in share.flavors if not _lacking((share,), (entry,), room)}
        for share in shares
    }
    everywhere = {key: entry for each in options.values() for key, entry in each.items()}
    for flavors in (*sorted(options.values(), key=len), everywhere):
        confined = tuple(share for share in shares if options[share].keys() <= flavors.keys())
        if short := _lacking(confined, tuple(flavors.values()), room):
            return short
    choices = sorted(((share, tuple(each.values())) for share, each in options.items()), key=lambda it: len(it[1]))
    blocked: list[Shortfall] = []
    if _can_divide(choices, {}, room, blocked):
        return None
    resource = blocked[0].resource
    total = sum(room(entry, resource) or 0 for entry in everywhere.values())
    return Shortfall(
        tuple(each for each in shares if each.needs(resource)), tuple(everywhere.values()), resource, total
    )


def _can_divide(
    choices: Sequence[tuple[Share, tuple[FlavorQuotas, ...]]],
    given: Mapping[int, tuple[Share, ...]],
    room: Room,
    blocked: list[Shortfall],
) -> bool:
    if not choices:
        return True
    if len(blocked) > _MOST_STEPS:
        raise TooLargeError(f"{_MOST_STEPS:,} tries found no way to divide its groups among the flavors")
    share, flavors = choices[0]
    for entry in flavors:
        sharing = (*given.get(id(entry), ()), share)
        if short := _lacking(sharing, (entry,), room):
            blocked.append(short)
        elif _can_divide(choices[1:], {**given, id(entry): sharing}, room, blocked):
            return True
    return False


def _lacking(shares: tuple[Share, ...], flavors: tuple[FlavorQuotas, ...], room: Room) -> Shortfall | None:
    for resource in dict.fromkeys(resource for share in shares for resource in share.requests):
        rooms = [room(entry, resource) for entry in flavors]
        asking = tuple(share for share in shares if share.needs(resource))
        short = Shortfall(asking, flavors, resource, sum(filter(None, rooms)))
        if None not in rooms and short.needed > short.room:
            return short
    return None


def _queues(links: list[Link]) -> Iterator[ClusterQueue]:
    yield from {link.subject.title: link.subject for link in links if isinstance(link.subject, ClusterQueue)}.values()


def _lendable(quota: Quota) -> Quantity | None:
    nominal, limit = quota.nominal.value, quota.lending_limit.value
    return nominal if nominal is None or limit is None else min(nominal, limit)


def _lent(links: list[Link]) -> _Lent:
    members = list(_queues(links))
    amounts: dict[tuple[str, str], Quantity | None] = {}
    for entry in (entry for member in members for group in member.groups for entry in group.flavors):
        for resource, quota in entry.quotas.items():
            key = flavor_name(entry), resource
            held, more = amounts.get(key, 0), _lendable(quota)
            amounts[key] = None if held is None or more is None else held + more
    return _Lent(frozenset(member.title for member in members), amounts)


def _trees(links: list[Link]) -> Mapping[Key, Sequence[Key]]:
    """For each cohort that has a parent or a child, all the cohorts of its tree."""
    trees: dict[Key, list[Key]] = {}
    for cohort in _queues(links):
        if cohort.parent:
            ends = (trees.setdefault(key, [key]) for key in (Key(cohort.kind, cohort.name), cohort.parent))
            small, large = sorted(ends, key=len)
            if small is not large:
                large += small
                trees.update(dict.fromkeys(small, large))
    return trees
