"""A description as people read it, in the terminal and in the editor."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator

from chipgate.analysis.model_fit import gib
from chipgate_cli.describing.hardware import Description
from chipgate_cli.terminal import counted, printable


def as_text(description: Description) -> str:
    if description["type"] == "model":
        return "\n".join(map(printable, _model_lines(description)))
    rows = _tpu_rows(description) if description["type"] == "tpu" else _gpu_rows(description)
    if description["min_gke_version"] is not None:
        rows["minimum GKE"] = ", ".join(description["min_gke_version"]) or "none known"
    lines = [description["name"], *(f"  {title:<14}{text}" for title, text in rows.items() if text)]
    return "\n".join(map(printable, (*lines, *_block_to_paste(description))))


def listing_as_text(clouds: list[Description]) -> str:
    lines = []
    for cloud in clouds:
        lines.append(_dated_cloud(cloud))
        rows = {f"TPU {generation}": ", ".join(machines) for generation, machines in cloud["tpus"].items()}
        for gpu in cloud["gpus"]:
            rows[gpu["name"]] = ", ".join(gpu["machine_types"]) or f"{gpu['title']}, {gpu['memory_gb']} GB"
        for title, text in rows.items():
            first = f"  {title:<22} "
            lines += textwrap.wrap(text, 120, initial_indent=first, subsequent_indent=" " * 25, break_on_hyphens=False)
    return "\n".join(map(printable, lines))


def _dated_cloud(description: Description) -> str:
    return f"{description['cloud']}" + (f" (as of {description['checked']})" if description["checked"] else "")


def _model_lines(model: Description) -> Iterator[str]:
    rows = {
        "weights": f"at least {gib(model['weight_bytes'])} GiB, {model['format']}",
        "heads": model["heads"] and f"{model['heads']}" + (f" ({model['kv_heads']} KV)" if model["kv_heads"] else ""),
        "tensor sizes": ", ".join(map(str, model["tensor_sizes"])),
        "context": model["positions"] and f"{model['positions']} tokens",
        "KV cache": model["token_bytes"] and f"at least {model['token_bytes'] / 1024:g} KiB a token",
    }
    yield model["name"]
    yield from (f"  {title:<14}{text}" for title, text in rows.items() if text)
    table = [("devices", "machine", "tensor x pipeline", "GiB each: weights", "memory", "longest context")]
    for way in model["hardware"]:
        machine = f"{way['machines']} x {way['machine_type']}" if way["machines"] > 1 else way["machine_type"]
        sizes = (f"{way['tensor']} x {way['pipeline']}", gib(way["weight_bytes_each"]), f"{way['memory_gib_each']:g}")
        table.append(
            (f"{way['devices']} x {way['device']}", machine or "-", *sizes, str(way["longest_context"] or "-"))
        )
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    yield from ("", f"Not ruled out on {model['cloud']} (--cloud chooses another), smallest first:")
    for row in table:
        yield "  " + "  ".join(map(str.ljust, row, widths)).rstrip()
    yield ""
    yield "These are lower bounds: the devices hold the weights, and the longest context fills what is left."
    yield "No overhead is counted, so a server may need more memory or a shorter context."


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
        refused = "; gpu-fractional-g4 refuses it by default" if gpu["share_refused"] else ""
        gpus = f"{gpu['gpu_share']} of one {gpu['gpu']}, counted as 1{refused}"
    else:
        gpus = f"{gpu['gpus']} x {gpu['gpu']}" if gpu["gpus"] else gpu["gpu"]
    size = ", ".join(filter(None, (f"{gpu['cpus']} vCPUs", f"{gpu['memory_gb']} GB", gpu["architecture"])))
    host = f"{gpu['machine_type']} ({size})" if gpu["machine_type"] else ", ".join(gpu["other_machine_types"])
    attached = gpu["attaches_to"] and f"attached to an {gpu['attaches_to'].upper()} machine"
    noun = "GPU" if gpu["noun"] == "GPU" else "device"
    return {
        "cloud": _dated_cloud(gpu),
        f"{noun}s": gpus,
        f"{noun} memory": f"{gpu['gpu_memory_gb']} GB" + ("" if gpu["gpu_share"] else " each"),
        "cores": gpu["cores"] and f"{gpu['cores']} each",
        "capability": gpu["capability"],
        "MIG sizes": None if gpu["gpu_share"] else ", ".join(gpu["mig"]),
        "machine type": host or attached,
        "also offers": ", ".join(f"up to {most} {key}" for key, most in gpu["other_resources"].items()),
        "driver": _range(gpu["min_driver"], gpu["max_driver"]),
        "CUDA": _range(gpu["min_cuda"], gpu["max_cuda"]),
    }


def _range(first: str | None, last: str | None) -> str | None:
    if last:
        return f"{first} to {last}" if first else f"up to {last}"
    return f"{first} or later" if first else None


def _block_to_paste(description: Description) -> Iterator[str]:
    if not description["limits"]:
        return
    if (hosts := description.get("hosts", 1)) > 1:
        yield from (
            "",
            "# In the Job's spec:",
            f"parallelism: {hosts}",
            f"completions: {hosts}",
            "completionMode: Indexed",
        )
    if description["labels"]:
        yield from ("", "# In the pod's spec:", "nodeSelector:")
        yield from (f"  {key}: {value}" for key, value in description["labels"].items())
    if others := description.get("other_labels"):
        yield "  # Or, for a machine of any size, whichever of these your nodes have:"
        yield from (f"  # {key}: {value}" for key, value in others.items())
    yield from ("", "# In the container:", "resources:", "  limits:")
    yield from (f"    {key}: {value}" for key, value in description["limits"].items())
