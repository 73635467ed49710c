"""The kinds that are read. Each module here adapts one API group and lists its own `KINDS`."""

from chipgate.discovery import modules_in
from chipgate.readers.kubernetes.owner import Kind

READ_KINDS: dict[tuple[str, str], Kind] = {
    (kind.group, kind.name): kind for module in modules_in(__name__) for kind in module.KINDS
}
# Those that the webhook is registered for.
KINDS = {key: kind for key, kind in READ_KINDS.items() if kind.admitted}
