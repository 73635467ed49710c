"""What the shared Secret holds, and the steps by which it is renewed without a failed handshake.

    created -> staged (both CAs are published) -> switched (the new certificate is served) -> retired (one CA again)

Any replica may take the next step; the Secret's resourceVersion lets only one of them do so.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from msgspec import Struct

from chipgate_webhook.tls.issue import Credentials, expiry, issue

_SERVING = ("ca.crt", "tls.crt", "tls.key")
_UPCOMING = ("next-ca.crt", "next-tls.crt", "next-tls.key")
_PREVIOUS = "previous-ca.crt"
KEYS = (*_SERVING, *_UPCOMING, _PREVIOUS)


class Keyring(Struct, frozen=True):
    serving: Credentials
    upcoming: Credentials | None = None
    previous_ca: bytes = b""

    @property
    def ca_bundle(self) -> bytes:
        return self.previous_ca + self.serving.ca + (self.upcoming.ca if self.upcoming else b"")

    def files(self) -> dict[str, bytes]:
        files = {_PREVIOUS: self.previous_ca} if self.previous_ca else {}
        for keys, held in ((_SERVING, self.serving), (_UPCOMING, self.upcoming)):
            if held:
                files.update(zip(keys, (held.ca, held.certificate, held.key), strict=True))
        return files


class Renewal(Struct, frozen=True):
    names: Sequence[str]
    lifetime: float

    @property
    def poll_seconds(self) -> float:
        return min(max(self.lifetime / 60, 0.2), 5)

    @property
    def trust_seconds(self) -> float:
        """For every API server to see a new CA."""
        return min(self.lifetime / 10, 60)

    @property
    def switch_seconds(self) -> float:
        """For every replica to load a new certificate."""
        return min(self.lifetime / 6, 3600)

    def read(self, files: Mapping[str, bytes], now: float) -> Keyring | None:
        """The part of a Secret that can be served now."""
        serving, upcoming = (Credentials(*(files.get(key, b"") for key in keys)) for keys in (_SERVING, _UPCOMING))
        usable_upcoming = upcoming if upcoming.serves(self.names, now) else None
        if serving.serves(self.names, now):
            return Keyring(serving, usable_upcoming, files.get(_PREVIOUS, b""))
        return Keyring(usable_upcoming) if usable_upcoming else None

    def start(self, in_use: Keyring | None, now: float) -> Keyring:
        """For a Secret that is missing or useless. What is being served stays, until its successor is trusted."""
        fresh = issue(self.names, now, self.lifetime)
        if in_use and in_use.serving.serves(self.names, now):
            return Keyring(in_use.serving, fresh, in_use.previous_ca)
        return Keyring(fresh)

    def advance(self, keyring: Keyring, now: float, published_for: float) -> tuple[str, Keyring] | None:
        """The step that is due, if any, when this keyring's CAs have been published for so many seconds."""
        if keyring.upcoming:
            due = published_for >= self.trust_seconds
            return ("switched", Keyring(keyring.upcoming, previous_ca=keyring.serving.ca)) if due else None
        if now >= self._renewal_time(keyring.serving):
            return "staged", Keyring(keyring.serving, issue(self.names, now, self.lifetime), keyring.previous_ca)
        if keyring.previous_ca and published_for >= self.switch_seconds:
            return "retired", Keyring(keyring.serving)
        return None

    def _renewal_time(self, credentials: Credentials) -> float:
        # By its own lifetime too: during a rollout, replicas may have been given different ones.
        lifetime = min(self.lifetime, expiry(credentials.certificate) - credentials.issued)
        return credentials.issued + lifetime * 2 / 3
