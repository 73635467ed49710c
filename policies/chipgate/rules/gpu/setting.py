from __future__ import annotations

from chipgate.analysis.gpu import label_meant
from chipgate.catalog import Catalog
from chipgate.errors import nearest
from chipgate.fields.cursor import Value
from chipgate.rules.context import Context
from chipgate.rules.messages import listed, replacing
from chipgate.rules.rule import Example, Outcomes, Problem, rule
from chipgate.subjects.pool import Cluster, Pool, Setting


def _examples() -> tuple[Example, Example]:
    def example(driver: str) -> Example:
        return Example(
            "gcloud container node-pools create l4 --cluster=lab --machine-type=g2-standard-8 \\\n"
            f"  --accelerator=type=nvidia-l4,count=1,gpu-driver-version={driver}\n",
            "create.sh",
        )

    return example("580"), example("latest")


@rule("gpu-setting", on=(Pool, Cluster), examples=_examples)
def setting(subject: Pool | Cluster, context: Context) -> Outcomes:
    """A GPU setting must be one of the words that its tool takes.

    In gcloud's `--accelerator`, `gpu-driver-version` is `default`, `latest` or `disabled` in either case, and never a
    number. `gpu-sharing-strategy` is `time-sharing` or `mps`, in lower case only. A VM takes only `type` and `count`.
    A ComputeClass spells the same settings `default`, `latest`, `autoinstall-disabled`, `TIME_SHARING` and `MPS`.

    A key that resembles none of gcloud's is a warning, since a later gcloud may have it. So is a `resource_type` in a
    GKE cluster's `resource_limits` that is not `cpu`, `memory` or a GPU or TPU of the catalog, as `nvidia.com/gpu` is
    not: auto-provisioning creates no nodes with an accelerator that has no limit under its own name.

    Sources: https://cloud.google.com/sdk/gcloud/reference/container/node-pools/create and
    https://github.com/GoogleCloudPlatform/compute-class-api
    """
    if isinstance(subject, Cluster):
        if subject.autoprovisioning.value is not False:
            yield from filter(None, (_unknown_limit(name, context.catalog) for name in subject.limited))
        return
    for each in subject.settings:
        if (word := each.word.value) is not None and word not in each.accepted:
            yield _unknown_key(each, word) if each.is_key else _unknown_word(each, word)


def _unknown_limit(limited: Value[str], catalog: Catalog) -> Problem | None:
    name, gpus = limited.value or "", catalog.gpus
    if catalog.tpus.generation(name) or gpus.models_named(name):
        return None
    meant = label_meant(name, gpus)
    return Problem(
        f"auto-provisioning has a limit for {name[:60]}, but the catalog has no GPU or TPU of that name",
        limited.at,
        help=f"did you mean {meant}?" if meant else "name the model as a pod selects it, such as nvidia-l4",
        label="not in the catalog",
        severity="warning",
    )


def _unknown_word(setting: Setting, word: str) -> Problem:
    meant = next((other for other in setting.accepted if _folded(other) == _folded(word)), None)
    return Problem(
        f"{setting.name} is {word[:60]}, but must be {listed(setting.accepted)}",
        setting.word.at,
        help=f"write {meant}" if meant else f"write {listed(setting.accepted)}",
        label="not one of its words",
        fix=replacing(setting.word.at, meant) if meant else None,
    )


def _unknown_key(setting: Setting, key: str) -> Problem:
    meant = nearest(_folded(key), setting.accepted)
    return Problem(
        f"{setting.name} has no key {key[:60]}",
        setting.word.at,
        help=f"did you mean {meant}?" if meant else f"its keys are {listed(setting.accepted, 'and')}",
        label="no such key",
        severity=None if meant else "warning",
    )


def _folded(word: str) -> str:
    return word.lower().replace("_", "-")
