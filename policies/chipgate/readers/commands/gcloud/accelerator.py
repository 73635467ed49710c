"""The machine type and `--accelerator` flags, which node pools and VMs share."""

from __future__ import annotations

from chipgate.documents.node import Node, Value
from chipgate.readers.commands.flags import Flags
from chipgate.subjects.hardware import Hardware


def machine_hardware(flags: Flags) -> Hardware:
    machine_type = flags["--machine-type"].name()
    accelerators = flags.settings("--accelerator")
    if not accelerators:
        unwritten = flags["--accelerator"].name()
        return Hardware(machine_type=machine_type, gpu=unwritten, driver_choice=unwritten)
    accelerator = accelerators[-1]
    gpu = accelerator["type"].name()
    return Hardware(
        machine_type=machine_type,
        # A type may be given as the URL of its resource.
        gpu=gpu.map(lambda name: name.rpartition("/")[2]) if gpu.given else accelerator.at.unknown(),
        gpus_per_machine=accelerator["count"].integer(1, quoted=True),
        partition=accelerator["gpu-partition-size"].name(),
        sharing=_choice(accelerator["gpu-sharing-strategy"], ("time-sharing", "mps")),
        clients_per_gpu=accelerator["max-shared-clients-per-gpu"].integer(quoted=True),
        driver_choice=_choice(accelerator["gpu-driver-version"], ("default", "latest", "disabled")),
    )


def _choice(node: Node, words: tuple[str, ...]) -> Value[str]:
    """gcloud takes these words in either case. Any other word in capitals is a placeholder."""
    if node.present and (word := node.data.lower()) in words:
        return Value(word, "written", node)
    return node.name()
