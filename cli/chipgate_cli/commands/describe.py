"""Say what a TPU slice or a GPU machine is made of, what it needs, and how a pod selects it."""

from __future__ import annotations

import argparse
import json
from collections.abc import Iterator

from chipgate_cli.descriptions import Description, describe
from chipgate_cli.options import add_policy_options, chosen_policy
from chipgate_cli.terminal import counted, printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="such as v5p-128, tpu7x-4x4x4, a3-megagpu-8g or nvidia-l4")
    parser.add_argument("--format", choices=("text", "json"), default="text")
    add_policy_options(parser)


def run(arguments: argparse.Namespace) -> int:
    description = describe(arguments.name, chosen_policy(arguments).catalog)
    if arguments.format == "json":
        print(json.dumps(description, indent=2))
        return 0
    rows = _tpu_rows(description) if description["type"] == "tpu" else _gpu_rows(description)
    rows["minimum GKE"] = ", ".join(description["min_gke_version"]) or "none known"
    lines = [description["name"], *(f"  {title:<14}{text}" for title, text in rows.items() if text)]
    print("\n".join(map(printable, (*lines, *_block_to_paste(description)))))
    return 0


def _tpu_rows(tpu: Description) -> dict[str, str | None]:
    others = f" (or {', '.join(tpu['other_machine_types'])})" if tpu["other_machine_types"] else ""
    counts_cores = not tpu["size_name"].endswith(f"-{tpu['chips']}")
    return {
        "chips": f"{tpu['chips']}" + (f" (the number in {tpu['size_name']} counts cores)" if counts_cores else ""),
        "topology": tpu["topology"],
        "hosts": f"{tpu['hosts']} ({counted(tpu['chips'], 'chip')} / {tpu['chips_per_host']} per host)",
        "JAX devices": str(tpu["jax_devices"]),
        "machine type": f"{tpu['machine_type']}{others}" if tpu["machine_type"] else "none: GKE does not offer it",
        "TPU VM image": tpu["runtime_version"],
    }


def _gpu_rows(gpu: Description) -> dict[str, str | None]:
    if gpu["gpu_share"]:
        gpus = f"{gpu['gpu_share']} of one {gpu['gpu']}, counted as 1; gpu-fractional-g4 refuses it by default"
    else:
        gpus = f"{gpu['gpus']} x {gpu['gpu']}" if gpu["gpus"] else gpu["gpu"]
    host = f"{gpu['machine_type']} ({gpu['cpus']} vCPUs, {gpu['memory_gb']} GB)" if gpu["machine_type"] else None
    return {
        "GPUs": gpus,
        "GPU memory": f"{gpu['gpu_memory_gb']} GB" + ("" if gpu["gpu_share"] else " each"),
        "machine type": host or ", ".join(gpu["other_machine_types"]) or "attached to an N1 machine",
        "driver": _range(gpu["min_driver"], gpu["max_driver"]),
        "CUDA": _range(gpu["min_cuda"], gpu["max_cuda"]),
    }


def _range(first: str | None, last: str | None) -> str | None:
    if last:
        return f"{first} to {last}" if first else f"up to {last}"
    return f"{first} or later" if first else None


def _block_to_paste(description: Description) -> Iterator[str]:
    if not description["labels"]:
        return
    if (hosts := description.get("hosts", 1)) > 1:
        yield from (
            "",
            "# In the Job's spec:",
            f"parallelism: {hosts}",
            f"completions: {hosts}",
            "completionMode: Indexed",
        )
    yield from ("", "# In the pod's spec:", "nodeSelector:")
    yield from (f"  {key}: {value}" for key, value in description["labels"].items())
    yield from ("", "# In the container:", "resources:", "  limits:")
    yield from (f"    {key}: {value}" for key, value in description["limits"].items())
