"""The Kubernetes API as plain JSON.

The `kubernetes` client supplies credentials, TLS and connections. Its generated APIs and models stay unloaded: they
cost more memory and start-up time than the rest of the server.
"""

from __future__ import annotations

import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec
from kubernetes import client, config
from urllib3 import BaseHTTPResponse
from urllib3.exceptions import DependencyWarning, HTTPError

from chipgate import __version__
from chipgate.errors import ChipgateError

Json = dict[str, Any]
Query = Mapping[str, str | int]

TIMEOUT_SECONDS = 10
PAGE_SIZE = 250
_CONNECTIONS = 64  # each watched kind holds one, and the default goes by the number of CPUs


class ApiError(ChipgateError):
    """A call failed. `status` is the HTTP status, or 0 when there was no usable answer."""

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status


class KubeApi:
    def __init__(self, configuration: client.Configuration) -> None:
        configuration.retries = False  # callers decide when to try again
        configuration.connection_pool_maxsize = _CONNECTIONS
        # A proxy's URL may hold a password, so neither message repeats it.
        try:
            with warnings.catch_warnings(action="ignore", category=DependencyWarning):
                self._client = client.ApiClient(configuration)
        except ImportError as error:
            raise ChipgateError(
                "the proxy for the Kubernetes API is a SOCKS proxy, which needs the package PySocks: "
                "install it, or list the API server in NO_PROXY"
            ) from error
        except (HTTPError, ValueError) as error:
            raise ChipgateError(
                "the proxy for the Kubernetes API, from HTTPS_PROXY or the kubeconfig, "
                "is not a URL such as http://proxy.example.com:3128"
            ) from error
        self._client.user_agent = f"chipgate/{__version__}"

    @classmethod
    def in_cluster(cls) -> KubeApi:
        configuration = client.Configuration()
        try:
            config.load_incluster_config(configuration)  # type: ignore[no-untyped-call]
        except (config.ConfigException, OSError) as error:
            raise ChipgateError(f"not running in a cluster, and no --kubeconfig was given: {error}") from error
        return cls(configuration)

    @classmethod
    def from_kubeconfig(cls, path: Path | None, context: str | None = None) -> KubeApi:
        """With no path, the files that kubectl would use."""
        configuration = client.Configuration()
        try:
            config.load_kube_config(  # type: ignore[no-untyped-call]
                path and str(path), context, configuration, persist_config=False
            )
        except Exception as error:  # the loader lets YAML, type and OS errors through
            raise ChipgateError(f"cannot use {path or 'the kubeconfig'}: {flattened(error)}") from error
        return cls(configuration)

    def get(self, path: str, query: Query | None = None) -> Json:
        return self._call("GET", path, query)

    def find(self, path: str) -> Json | None:
        """None if there is no such object."""
        try:
            return self.get(path)
        except ApiError as error:
            if error.status == 404:
                return None
            raise

    def create(self, collection: str, body: Json) -> Json:
        return self._call("POST", collection, body=body)

    def replace(self, path: str, body: Json) -> Json:
        return self._call("PUT", path, body=body)

    def patch(self, path: str, body: Json) -> Json:
        """A strategic merge patch. With `metadata.resourceVersion` it fails with 409 if the object has changed."""
        return self._call("PATCH", path, body=body, content_type="application/strategic-merge-patch+json")

    def pages(self, collection: str, query: Query | None = None, shape: Any = Json) -> Iterator[Json]:
        """A list, a page at a time. Each has `items`, and the `metadata.resourceVersion` to watch from.

        `shape` is a TypedDict of the fields to keep, here for a page and in `watch` for an event.
        """
        paging: Query = {"limit": PAGE_SIZE, **(query or {})}
        while True:
            page = self._call("GET", collection, paging, shape)
            yield page
            if not (token := page.get("metadata", {}).get("continue")):
                return
            paging = {**paging, "continue": token}

    def watch(
        self, collection: str, version: str, query: Query | None = None, seconds: int = 300, shape: Any = Json
    ) -> Iterator[Json]:
        """The events after `version`, bookmarks included, for so many seconds. Status 410 means: list again."""
        watching: Query = {
            **(query or {}),
            "watch": "true",
            "resourceVersion": version,
            "allowWatchBookmarks": "true",
            "timeoutSeconds": seconds,
        }
        with self._open("GET", collection, watching, patience=seconds + TIMEOUT_SECONDS) as response:
            for line in response:
                event = msgspec.json.decode(line, type=shape)
                if event["type"] == "ERROR":
                    status = msgspec.json.decode(line)["object"]  # whole, whatever the shape
                    raise ApiError(f"watching {collection}: {status.get('message')}", status.get("code", 0))
                yield event

    def _call(self, method: str, path: str, query: Query | None = None, shape: Any = Json, **request: Any) -> Json:
        with self._open(method, path, query, **request) as response:
            answer: Json = msgspec.json.decode(response.data, type=shape)
            return answer

    @contextmanager
    def _open(
        self,
        method: str,
        path: str,
        query: Query | None,
        *,
        body: Json | None = None,
        content_type: str = "application/json",
        patience: float = TIMEOUT_SECONDS,
    ) -> Iterator[BaseHTTPResponse]:
        try:
            request = self._client.param_serialize(
                method,
                path,
                query_params=list((query or {}).items()),
                header_params={"Accept": "application/json", "Content-Type": content_type},
                body=body,
                auth_settings=["BearerToken"],
            )
            with self._client.call_api(*request, _request_timeout=(TIMEOUT_SECONDS, patience)).response as response:
                if response.status >= 300:
                    raise ApiError(f"{method} {path}: {response.status} {_reason(response)}", response.status)
                yield response
        except (HTTPError, OSError, client.ApiException, msgspec.DecodeError) as error:
            raise ApiError(f"{method} {path}: {flattened(error)}") from error


def flattened(message: object) -> str:
    return " ".join(str(message).split())


def _reason(response: BaseHTTPResponse) -> str:
    try:
        return str(msgspec.json.decode(response.data, type=Json)["message"])
    except (msgspec.DecodeError, KeyError):
        return response.reason or ""
