"""Say what a TPU slice or a GPU machine is made of, what it needs, and how a pod selects it.

For a model, say which hardware is not too small for it.
"""

from __future__ import annotations

import argparse
import json

from chipgate.errors import ChipgateError
from chipgate_cli.describing.hardware import describe, listing
from chipgate_cli.describing.text import as_text, listing_as_text
from chipgate_cli.options import add_policy_options, chosen_policy


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "name",
        metavar="NAME",
        nargs="?",
        help="such as v5p-128, tpu7x-4x4x4, a3-megagpu-8g, p5.48xlarge, nvidia-l4 or Qwen/Qwen3-32B",
    )
    parser.add_argument("--list", action="store_true", help="list the accelerators and machines of each cloud")
    parser.add_argument("--cloud", help="whose machines and selectors to give: gcp, aws, azure or on-premises")
    parser.add_argument("--format", choices=("text", "json"), default="text")
    add_policy_options(parser)


def run(arguments: argparse.Namespace) -> int:
    if arguments.list == (arguments.name is not None):
        raise ChipgateError("give either a NAME, such as v5p-128 or p5.48xlarge, or --list")
    catalog = chosen_policy(arguments, judging=False).catalog
    if arguments.list:
        clouds = listing(catalog, arguments.cloud)
        print(json.dumps(clouds, indent=2) if arguments.format == "json" else listing_as_text(clouds))
        return 0
    description = describe(arguments.name, catalog, arguments.cloud)
    print(json.dumps(description, indent=2) if arguments.format == "json" else as_text(description))
    return 0
