"""What a policy file may hold. The JSON Schema for editors is made from these models."""

from __future__ import annotations

import re
from datetime import date
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, StrictBool, model_validator

from chipgate.cluster.facts import checked_driver_version, checked_gke_version
from chipgate.policy.settings import Mode


def _quoted(value: Any) -> Any:
    if type(value) is float:
        raise ValueError("put the version in quotes: YAML reads it as a number, so that 1.30 would become 1.3")
    return str(value) if type(value) is int else value


def _off(value: Any) -> Any:
    return "off" if value is False else value


def _rule_settings(value: Any) -> Any:
    return value if isinstance(value, dict) else {"severity": value}


def _day(value: Any) -> Any:
    if not (isinstance(value, date | None) or re.fullmatch(r"\d{4}-\d\d-\d\d", str(value))):
        raise ValueError("must be a date such as 2027-06-30")
    return value


Level = Annotated[Literal["off", "info", "warning", "error"], BeforeValidator(_off)]
Text = Annotated[str, Field(min_length=1)]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid")


class ClusterSection(_Section):
    """Facts about the cluster that jobs are meant for. The input itself, flags and `--cluster` come first."""

    gke_version: Annotated[str, BeforeValidator(_quoted), AfterValidator(checked_gke_version)] | None = None
    driver_version: (
        Annotated[
            str, BeforeValidator(_quoted, json_schema_input_type=str | int), AfterValidator(checked_driver_version)
        ]
        | None
    ) = None
    autopilot: StrictBool | None = None
    autoprovisioning: StrictBool | None = Field(default=None, description="Whether node pools are created on demand.")
    complete: StrictBool | None = Field(
        default=None, description="The known pools are all there are, so a misfit is an error."
    )
    files: list[Text] = Field(default=[], description="Files as for --cluster, relative to this one.")


class TargetSection(_Section):
    """Other cluster facts for part of the repository. The first entry that matches a file is used."""

    paths: list[Text] = Field(min_length=1, description="Patterns as in .gitignore, relative to this file.")
    cluster: ClusterSection


class RuleSection(BaseModel):
    """A rule's severity and options."""

    model_config = ConfigDict(extra="allow")

    severity: Level | None = None


class ExemptionSection(_Section):
    """Lets one rule's findings through, for what matches all of the scopes given."""

    rule: Text
    reason: Text
    namespace: Text | None = Field(default=None, description="A name or a pattern such as render-*.")
    name: Text | None = Field(default=None, description="An object's name, or Kind/name; patterns work.")
    path: Text | None = Field(default=None, description="A pattern as in .gitignore, relative to this file.")
    expires: Annotated[date | None, BeforeValidator(_day)] = Field(default=None, description="Its last day, in UTC.")

    @model_validator(mode="after")
    def _has_scope(self) -> Self:
        if not (self.namespace or self.name or self.path):
            raise ValueError("an exemption needs a namespace, a name or a path; turn a rule off under `rules`")
        return self


class AdmissionSection(_Section):
    """How the webhook acts on findings."""

    mode: Mode = "enforce"
    namespaces: dict[str, Mode] = Field(default={}, description="Modes by namespace name or pattern.")
    strict_children: StrictBool = Field(
        default=False, description="Also deny what controllers create from checked kinds."
    )
    fail_closed: StrictBool = Field(default=False, description="Deny when a rule crashes.")


class PolicyFile(_Section):
    """chipgate.yaml: one policy for the linter, the webhook and the library."""

    version: Literal[1] = Field(default=1, description="The format of this file.")
    cluster: ClusterSection = ClusterSection()
    targets: list[TargetSection] = []
    exclude: list[Text] = Field(default=[], description="Patterns as in .gitignore, relative to this file.")
    rules: dict[str, Annotated[RuleSection, BeforeValidator(_rule_settings)]] = {}
    exemptions: list[ExemptionSection] = []
    catalog: dict[str, dict[str, Any]] = Field(
        default={}, description="Additions to the catalog's tables, in their shape."
    )
    plugins: list[Text] = Field(
        default=[], description="Python files, relative to this one, or modules that define rules."
    )
    admission: AdmissionSection = AdmissionSection()
