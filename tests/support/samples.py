"""Files that several tests of the command start from."""

from pathlib import Path

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"
BAD_JOB = (EXAMPLES / "kubernetes/bad/pretrain.yaml").read_text()
GOOD_JOB = (EXAMPLES / "kubernetes/good/pretrain.yaml").read_text()
WARNED_JOB = GOOD_JOB.replace("Indexed", "NonIndexed")
NO_LIMIT_JOB = GOOD_JOB.replace("limits", "requests")

BLUEPRINT = """\
blueprint_name: slice
vars: {tpu_topology: 4x4}
deployment_groups:
- group: primary
  modules:
  - id: pool
    source: modules/compute/gke-node-pool
    settings:
      machine_type: ct6e-standard-4t
      placement_policy: {type: COMPACT, tpu_topology: $(vars.tpu_topology)}
"""
