"""What a reader may use besides its document."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from msgspec import Struct

from chipgate.catalog import Catalog
from chipgate.documents.document import Document


class Reading(Struct, frozen=True, kw_only=True):
    catalog: Catalog
    namespace: str | None = None  # for objects that name none
    deployments: tuple[str, ...] = ()  # the paths given to -d
    variables: Mapping[str, str] = {}  # --vars, each value still as text
    # The documents of another file, or none if it is missing. The same path gives the same documents all run long.
    documents_at: Callable[[str], Sequence[Document]] = lambda path: ()
    # The paths of the other files in a file's folder.
    files_beside: Callable[[str], Sequence[str]] = lambda path: ()
