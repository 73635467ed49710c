"""Rewrites what the chart knows of the source, and then install.yaml. It needs chipgate installed, and Helm on PATH."""

import json
import shutil
import subprocess
import sys
from importlib.resources import files
from pathlib import Path
from typing import Any

import msgspec
import yaml

from chipgate.catalog import SHIPPED, TABLES
from chipgate.catalog.clouds import INSTANCE_TYPES, Cloud
from chipgate.catalog.devices import Device
from chipgate.catalog.gke import GkeFeature
from chipgate.catalog.gpus import CpuSeries, Family, GpuModel
from chipgate.catalog.tpu_generation import GenerationEntry
from chipgate.policy.cel import FIELDS
from chipgate.policy.json_schema import json_schema
from chipgate.policy.layers import MOST_FILES
from chipgate.policy.plugins import RESERVED_FAMILIES
from chipgate.readers.kubernetes.kinds import declared_kinds
from chipgate.rules import builtin_rules
from chipgate_webhook.kube.registration import chart_data

MANIFESTS = Path(__file__).resolve().parent
GENERATED = MANIFESTS / "chart/files/generated"

_ENTRIES: dict[str, type] = {
    "tpus": GenerationEntry,
    "gke": GkeFeature,
    "devices": Device,
    "clouds": Cloud,
    "gpus.models": GpuModel,
    "gpus.families": Family,
    "gpus.cpu_series": CpuSeries,
}
_NOTES = {"$schema", "title", "description", "default"}
_SCHEMAS = {"items", "additionalProperties", "propertyNames"}
_NAMED_SCHEMAS = {"properties", "$defs"}
_PLAIN = {"$ref", "type", "enum", "required", "pattern", "minLength", "minItems", "maxItems"}
_PLAIN |= {"minimum", "exclusiveMinimum", "maximum", "minProperties"}


def generated() -> dict[Path, str]:
    contents = {
        "policy-schema.json": _policy_schema(),
        "tpu-prefixes.json": _tpu_prefixes(),
        "kinds.json": chart_data(declared_kinds()),
        "accelerators.json": _accelerators(),
    }
    return {GENERATED / name: json.dumps(data, indent=1, sort_keys=True) + "\n" for name, data in contents.items()}


def _policy_schema() -> dict[str, Any]:
    schema = json_schema(builtin_rules())
    rules = schema["properties"]["rules"]
    # Go's patterns cannot look ahead. The chart checks the ids of site rules by itself.
    (rules["additionalProperties"],) = rules.pop("patternProperties").values()
    schema["properties"]["catalog"] = _catalog_schema(schema["$defs"])
    return _reduced(schema) | {
        "mostFiles": MOST_FILES,
        "siteRules": {"fields": list(FIELDS), "reserved": RESERVED_FAMILIES},
    }


def _catalog_schema(definitions: dict[str, Any]) -> dict[str, Any]:
    """A new entry must be whole. One that is shipped may be corrected field by field, so it requires nothing."""

    def entries(entry_type: type, shipped: Any) -> dict[str, Any]:
        for prefix in ("Whole", "Partial"):
            _, found = msgspec.json.schema_components([entry_type], ref_template=f"#/$defs/{prefix}{{name}}")
            for name, each in found.items():
                definitions[prefix + name] = each | ({"required": []} if prefix == "Partial" else {})
        whole, partial = ({"$ref": f"#/$defs/{prefix}{entry_type.__name__}"} for prefix in ("Whole", "Partial"))
        return {"type": "object", "properties": dict.fromkeys(shipped, partial), "additionalProperties": whole}

    def closed(properties: dict[str, Any]) -> dict[str, Any]:
        return {"type": "object", "properties": properties, "additionalProperties": False}

    def table(name: str) -> dict[str, Any]:
        shipped = yaml.safe_load((files("chipgate.catalog") / f"data/{name}.yaml").read_text())
        if name in _ENTRIES:
            return entries(_ENTRIES[name], shipped)
        kinds = {part: _ENTRIES.get(f"{name}.{part}") for part in shipped}
        return closed({part: entries(kind, shipped[part]) if kind else {} for part, kind in kinds.items()})

    return closed({name: table(name) for name in TABLES})


def _reduced(schema: dict[str, Any]) -> dict[str, Any]:
    """In the keywords that templates/_schema.tpl knows. A new one must be taught there, not passed over."""
    reduced: dict[str, Any] = {}
    for keyword, value in schema.items():
        if keyword in _SCHEMAS:
            reduced[keyword] = {} if value is True else value and _reduced(value)
        elif keyword in _NAMED_SCHEMAS:
            reduced[keyword] = {name: _reduced(each) for name, each in value.items()}
        elif keyword in ("anyOf", "prefixItems"):
            reduced[keyword] = list(map(_reduced, value))
        elif keyword == "const":
            reduced["enum"] = [value]
        elif keyword in _PLAIN or (keyword, value) == ("format", "date"):
            reduced[keyword] = value
        elif keyword not in _NOTES:
            raise ValueError(f"the chart cannot check the schema keyword {keyword}")
    return reduced


def _accelerators() -> dict[str, Any]:
    devices, shipped = SHIPPED.devices, SHIPPED.accelerators
    return {
        "resources": [*devices.resources, *devices.partition_prefixes],
        "labels": shipped.label_prefixes,
        "machineLabels": INSTANCE_TYPES,
        "machines": [shipped.machine_pattern],
    }


def _tpu_prefixes() -> dict[str, Any]:
    """For each prefix of a slice's name: GKE's labels, and how many of the name's units make a chip."""
    prefixes: dict[str, Any] = {}
    for label, generation in SHIPPED.tpus.labels.items():
        for prefix in generation.facts.prefixes:
            entry = prefixes.setdefault(prefix, {"labels": [], "perChip": generation.facts.counted_per_chip})
            entry["labels"].append(label)
    return prefixes


def main() -> None:
    helm = shutil.which("helm") or shutil.which(MANIFESTS.parent / ".tools/kubernetes-helm/bin/helm")
    if helm is None:
        sys.exit("helm is not on PATH")
    for path, text in generated().items():
        path.write_text(text)
    command = [helm, "template", "chipgate", "chart", "--namespace=chipgate", "--set=createNamespace=true"]
    done = subprocess.run(command, cwd=MANIFESTS, stdout=subprocess.PIPE)
    if done.returncode:
        sys.exit(done.returncode)
    (MANIFESTS / "install.yaml").write_bytes(done.stdout)


if __name__ == "__main__":
    main()
