"""The policy file's JSON Schema: the models' own, with each rule's id and options filled in."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import msgspec

from chipgate.policy.schema import PolicyFile
from chipgate.rules import FAMILIES
from chipgate.rules.rule import Rule

_LEVEL = {"$ref": "#/$defs/Level"}


def json_schema(rules: Sequence[Rule]) -> dict[str, Any]:
    schema = PolicyFile.model_json_schema()
    definitions = schema["$defs"]
    del definitions["RuleSection"]
    definitions["Level"] = {"enum": ["off", False, "info", "warning", "error"]}
    schema["properties"]["rules"] = {
        "type": "object",
        "properties": {rule.id: _rule_schema(rule, definitions) for rule in rules},
        # Any other id may be a plugin's, unless it claims one of our families.
        "patternProperties": {f"^(?!({'|'.join(FAMILIES)})-)": {"anyOf": [_LEVEL, {"type": "object"}]}},
        "additionalProperties": False,
    }
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema, "title": "chipgate.yaml"}


def _rule_schema(rule: Rule, definitions: dict[str, Any]) -> dict[str, Any]:
    options, components = msgspec.json.schema_components([option.type for option in rule.options.values()])
    definitions |= components
    properties = {"severity": _LEVEL, **dict(zip(rule.options, options, strict=True))}
    section = {"type": "object", "properties": properties, "additionalProperties": False}
    return {"description": rule.summary, "anyOf": [_LEVEL, section]}
