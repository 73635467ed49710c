"""The operating system under a job that brings its own VM."""

from __future__ import annotations

from msgspec import Struct

from chipgate.documents.node import ABSENT, Value


class Host(Struct, frozen=True, kw_only=True):
    system: Value[str] = ABSENT  # cos, debian, rocky or custom
    installs_driver: Value[bool] = ABSENT
    installers: tuple[Value[str], ...] = ()  # driver installers that the job runs itself
