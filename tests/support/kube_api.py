"""The `kubernetes` client for plain dicts of any kind, keeping what admission adds: refusals and warnings."""

import json
from dataclasses import dataclass

from kubernetes import config
from kubernetes.client.exceptions import ApiException
from kubernetes.dynamic import DynamicClient
from urllib3 import HTTPHeaderDict

from tests.support.processes import PATIENCE_SECONDS


@dataclass(frozen=True)
class Reply:
    status: int
    body: dict | str
    warnings: tuple[str, ...]

    @property
    def ok(self):
        return self.status < 300

    @property
    def message(self):
        """Why the request was refused."""
        if self.ok:
            return ""
        return self.body if isinstance(self.body, str) else self.body["message"]

    @property
    def object(self):
        """What the API server answered with. Fails the test if the request was refused."""
        assert self.ok, f"{self.status}: {self.message}"
        return self.body


def reference(api_version, kind, name=None, namespace=None):
    """As much of an object as it takes to get, list, patch or delete it."""
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name, "namespace": namespace}}


class Api:
    """Each method takes an object, or a `reference` to one, and returns a Reply. `client` serves the typed APIs."""

    def __init__(self, kubeconfig):
        self.client = config.new_client_from_config(str(kubeconfig))
        self._dynamic = DynamicClient(self.client, cache_file=f"{kubeconfig}.discovery")

    def create(self, manifest, namespace=None, dry_run=False):
        path = self._collection(manifest, namespace)
        return self.request("post", path, body=manifest, dry_run="All" if dry_run else None)

    def apply(self, manifest):
        """Server-side apply."""
        options = {"content_type": "application/apply-patch+yaml", "field_manager": "tests", "force_conflicts": True}
        return self.request("patch", self._path(manifest), body=manifest, **options)

    def get(self, manifest):
        return self.request("get", self._path(manifest))

    def list(self, manifest, label_selector=None):
        """The objects of that kind and namespace, as a list and not a Reply."""
        found = self.request("get", self._collection(manifest), label_selector=label_selector).object["items"]
        return [{"apiVersion": manifest["apiVersion"], "kind": manifest["kind"], **each} for each in found]

    def patch(self, manifest, change, subresource=None):
        """A list is sent as a JSON Patch, a dict as a merge patch."""
        style = "json" if isinstance(change, list) else "merge"
        path = self._path(manifest) + (f"/{subresource}" if subresource else "")
        return self.request("patch", path, body=change, content_type=f"application/{style}-patch+json")

    def delete(self, manifest, **options):
        return self.request("delete", self._path(manifest), **options)

    def request(self, method, path, **options):
        try:
            raw = self._dynamic.request(method, path, serialize=False, _request_timeout=PATIENCE_SECONDS, **options)
        except ApiException as refusal:
            return _reply(refusal.status, refusal.body, refusal.headers)
        return _reply(raw.status, raw.data, raw.headers)

    def _collection(self, manifest, namespace=None):
        resource = self._dynamic.resources.get(api_version=manifest["apiVersion"], kind=manifest["kind"])
        return resource.path(namespace=namespace or manifest["metadata"].get("namespace") or "default")

    def _path(self, manifest):
        return f"{self._collection(manifest)}/{manifest['metadata']['name']}"


def _reply(status, data, headers):
    headers = HTTPHeaderDict(headers)
    text = data.decode() if isinstance(data, bytes) else data
    body = json.loads(text) if "json" in headers.get("Content-Type", "") else text
    # Each header reads `299 - "text"`, in UTF-8, which HTTP clients decode as Latin-1.
    quoted = (header.encode("latin-1").decode().removeprefix("299 - ") for header in headers.getlist("Warning"))
    return Reply(status, body, tuple(map(json.loads, quoted)))
