"""What was decided about one review. The answer, the log, the metrics and the span are all made from this."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from chipgate.report import Crash, Finding
from chipgate_webhook.admission.patch import Operation

Outcome = Literal["allowed", "warned", "denied", "audited", "mutated", "skipped"]
Excuse = Literal["mode", "child", "mirror-pod", "suspend", "scheduling-gate", "existing"]
Fate = Literal["denied", "warned", "audited"]  # audited: recorded, but not shown to the user

ENGINE = "engine"  # in place of a rule's id, for a crash outside any rule


class Decision(Struct, frozen=True):
    outcome: Outcome
    mode: str
    excuse: Excuse | None = None  # why errors did not deny
    findings: Sequence[tuple[Finding, Fate]] = ()
    crashes: Sequence[tuple[Crash, Fate]] = ()
    exempted: Sequence[tuple[Finding, str]] = ()  # with the exemption's reason
    unchecked: Sequence[str] = ()  # rule ids
    placeholders: Sequence[str] = ()  # fields that still hold one, although nothing will fill it in now
    changes: Sequence[str] = ()  # the titles of the fixes in the patch
    patch: Sequence[Operation] = ()

    @property
    def noteworthy(self) -> bool:
        return bool(self.findings or self.crashes or self.exempted or self.patch or self.placeholders)
