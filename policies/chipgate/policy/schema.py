"""What a policy file may hold. The JSON Schema for editors is made from these models."""

from __future__ import annotations

import re
from datetime import date
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StrictBool,
    StrictInt,
    model_validator,
)

from chipgate.catalog.kinds import Shape
from chipgate.policy.settings import Mode
from chipgate.scheduling.facts import checked_driver_version, checked_gke_version


def _quoted(value: Any) -> Any:
    if type(value) is float:
        raise ValueError("put the version in quotes: YAML reads it as a number, so that 1.30 would become 1.3")
    return str(value) if type(value) is int else value


def _off(value: Any) -> Any:
    return "off" if value is False else value


def _rule_settings(value: Any) -> Any:
    return value if isinstance(value, dict) else {"severity": value}


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _without_nul(text: str) -> str:
    if "\0" in text:
        raise ValueError("holds a NUL character: in double quotes, a backslash starts an escape")
    return text


def _day(value: Any) -> Any:
    if not (isinstance(value, date | None) or re.fullmatch(r"\d{4}-\d\d-\d\d", str(value))):
        raise ValueError("must be a date such as 2027-06-30")
    return value


Level = Annotated[Literal["off", "info", "warning", "error"], BeforeValidator(_off)]
Text = Annotated[str, Field(min_length=1), AfterValidator(_without_nul)]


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


class ChartSection(_Section):
    """A Helm chart that the linter renders, once for each set of values."""

    path: Text = Field(description="The chart's folder, relative to this file.")
    values: list[Annotated[list[Text], BeforeValidator(_listed, json_schema_input_type=Text | list[Text])]] = Field(
        default=[],
        description="Each entry is one release: a values file, or a list of them with the strongest last. "
        "A pattern such as env/*.yaml gives a release for each match.",
    )
    namespace: Text | None = Field(default=None, description="The releases' namespace.")


class RuleSection(BaseModel):
    """A rule's severity and options."""

    model_config = ConfigDict(extra="allow")

    severity: Level | None = None


class NamespaceSection(_Section):
    """What differs in the namespaces of one name or pattern."""

    rules: dict[str, Level] = Field(default={}, description="Severities by rule.")


class SiteRuleSection(_Section):
    """A rule of your own, as a CEL expression about the whole job."""

    id: Text = Field(description="Lower-case words and hyphens, as in site-gpu-cap.")
    require: Text = Field(description="CEL over `job`. False is a finding.")
    message: Text
    help: Text | None = None
    url: Text | None = Field(default=None, description="Where to read more.")
    severity: Level = "error"
    namespaces: list[Text] = Field(default=[], description="Names or patterns such as research-*. By default, all.")


class ExemptionSection(_Section):
    """Lets one rule's findings through, for what matches all of the scopes given."""

    rule: Text
    reason: Text
    namespace: Text | None = Field(default=None, description="A name or a pattern such as render-*.")
    name: Text | None = Field(default=None, description="An object's name, or Kind/name; patterns work.")
    path: Text | None = Field(default=None, description="A pattern as in .gitignore, relative to this file.")
    labels: dict[Text, str] = Field(default={}, description="Labels that the object has, all of them; patterns work.")
    users: list[Text] = Field(default=[], description="At admission, who sends it: any of these, or of `groups`.")
    groups: list[Text] = Field(default=[], description="At admission, the sender's groups. Patterns work in both.")
    expires: Annotated[date | None, BeforeValidator(_day)] = Field(default=None, description="Its last day, in UTC.")

    @model_validator(mode="after")
    def _has_scope(self) -> Self:
        if not (self.namespace or self.name or self.path or self.labels or self.users or self.groups):
            raise ValueError(
                "an exemption needs a namespace, a name or a path, or labels, users or groups; "
                "turn a rule off under `rules`"
            )
        return self


_STEPS = r"(\.[A-Za-z0-9_-]+|\['[A-Za-z0-9_./-]+'\]|\[[A-Za-z0-9_]+=[A-Za-z0-9_./-]+\]|\[\]|\.\*)*"
SpecPath = Annotated[str, Field(pattern=f"^spec{_STEPS}$")]


class PodsSection(_Section):
    """A place that holds pods. Paths are such as spec.roles[].template or spec.roles.*.size."""

    path: SpecPath
    shape: Shape = Field(default="template", description="A pod template, a pod's spec, or one container.")
    hosts: SpecPath | None = Field(default=None, description="The number of pods that start together as one slice.")
    replicas: SpecPath | None = Field(default=None, description="The number of such groups, or of lone pods.")


class FinishedSection(_Section):
    """A field that has one of these values once the object has ended."""

    path: Annotated[str, Field(pattern=f"^status{_STEPS}$")]
    values: list[StrictBool | StrictInt | str] = Field(min_length=1)


class KindSection(_Section):
    """A workload kind of the site's own."""

    group: Annotated[str, Field(pattern=r"^[a-z0-9-]+(\.[a-z0-9-]+)+$")]
    kind: Annotated[str, Field(pattern=r"^[A-Z][A-Za-z0-9]*$")]
    plural: Annotated[str, Field(pattern=r"^[a-z][a-z0-9-]*$", description="As `kubectl api-resources` names it.")]
    pods: list[PodsSection] = Field(min_length=1)
    complete: StrictBool = Field(default=False, description="Its controller adds nothing to the pods as written.")
    finished: list[FinishedSection] = Field(default=[], description="The audit leaves out what matches any.")


class AdmissionSection(_Section):
    """How the webhook acts on findings."""

    mode: Mode = "enforce"
    namespaces: dict[str, Mode] = Field(default={}, description="Modes by namespace name or pattern.")
    rules: dict[str, Mode] = Field(
        default={}, description="Modes by rule. In a namespace that has a mode too, the milder holds."
    )
    strict_children: StrictBool = Field(
        default=False, description="Also deny what controllers create from checked kinds."
    )
    fail_closed: StrictBool = Field(default=False, description="Deny when a rule crashes or the deadline passes.")
    deadline_seconds: float = Field(
        default=1.0, gt=0, le=30, strict=True, description="How long a review may take. What is left is unchecked."
    )


class PolicyFile(_Section):
    """chipgate.yaml: one policy for the linter, the webhook and the library."""

    version: Literal[1] = Field(default=1, description="The format of this file.")
    extends: Annotated[list[Text], BeforeValidator(_listed, json_schema_input_type=Text | list[Text])] = Field(
        default=[], description="Policy files that this one is laid over, relative to it, with the strongest last."
    )
    help_url: Annotated[str, Field(pattern=r"^https?://[!-~]+$")] | None = Field(
        default=None, description="Your own page for whoever is denied. Every denial ends with it."
    )
    cluster: ClusterSection = ClusterSection()
    targets: list[TargetSection] = []
    charts: list[ChartSection] = []
    exclude: list[Text] = Field(default=[], description="Patterns as in .gitignore, relative to this file.")
    rules: dict[str, Annotated[RuleSection, BeforeValidator(_rule_settings)]] = {}
    namespaces: dict[str, NamespaceSection] = Field(default={}, description="Settings by namespace name or pattern.")
    site_rules: list[SiteRuleSection] = []
    exemptions: list[ExemptionSection] = []
    kinds: list[KindSection] = []
    catalog: dict[str, dict[str, Any]] = Field(
        default={}, description="Additions to the catalog's tables, in their shape."
    )
    plugins: list[Text] = Field(
        default=[], description="Python files, relative to this one, or modules that define rules."
    )
    admission: AdmissionSection = AdmissionSection()
