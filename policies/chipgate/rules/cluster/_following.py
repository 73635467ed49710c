"""A rule's links, in the form that the engine shares with it."""

from chipgate.cluster.queues import Follow
from chipgate.rules.context import Context


def following(context: Context) -> Follow:
    return lambda key, origin: context.link(key, origin=origin)
