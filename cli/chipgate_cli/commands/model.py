"""Print the catalog entry of a model, for the policy file, from its config.json and safetensors headers."""

from __future__ import annotations

import argparse
from datetime import UTC, datetime
from pathlib import Path

import msgspec
import yaml
from msgspec.structs import replace

from chipgate.errors import ChipgateError
from chipgate_cli.describing.checkpoints import read_checkpoint


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="FOLDER", type=Path, help="holds config.json and the safetensors files")
    parser.add_argument("--id", help="the name by which servers load it, such as acme/chat-8b; by default the folder's")
    parser.add_argument(
        "--path",
        action="append",
        default=[],
        help="a path or bucket from which servers load it, such as gs://acme/chat; may be repeated, and may hold *",
    )


def run(arguments: argparse.Namespace) -> int:
    if "" in (arguments.id, *arguments.path):
        raise ChipgateError("--id and --path cannot be empty")
    model = replace(read_checkpoint(arguments.folder), paths=tuple(arguments.path), checked=datetime.now(UTC).date())
    models = {arguments.id or _id(arguments.folder): msgspec.to_builtins(model)}
    print(yaml.safe_dump({"catalog": {"models": models}}, sort_keys=False), end="")
    return 0


def _id(folder: Path) -> str:
    """The hub's cache keeps a model in models--ORG--NAME/snapshots/COMMIT."""
    whole = folder.resolve()
    cached = whole.parent.parent.name
    if whole.parent.name == "snapshots" and cached.startswith("models--"):
        return cached.removeprefix("models--").replace("--", "/")
    return whole.name
