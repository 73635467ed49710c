"""In any format, a placeholder for a whole mapping or list is listed where it stands."""

import json

import pytest
import yaml

from chipgate.fields.document import field_name
from tests.support.checking import check_text
from tests.support.gpu_checks import dstack_task
from tests.support.launchers import batch_job, script
from tests.support.node_groups import eksctl
from tests.support.variations import with_value

BATCH = batch_job(script("nvidia-smi"), install=True)
EKSCTL = yaml.safe_load(eksctl({"name": "gpus", "instanceType": "g5.xlarge"}, nodeGroups=[]))


def listed(data):
    report = check_text(json.dumps(data))
    assert report.findings == []
    return [each.field for each in report.unchecked if each.rule == "input-syntax"]


@pytest.mark.parametrize(
    ("data", "route"),
    [
        (BATCH, ("taskGroups", 0, "taskSpec")),
        (BATCH, ("allocationPolicy", "instances")),
        (EKSCTL, ("nodeGroups",)),
        (dstack_task("L4", instance_types=["g2-standard-4"]), ("resources",)),
    ],
)
def test_a_placeholder_for_a_whole_part_is_listed(data, route):
    assert listed(data) == []
    assert listed(with_value(data, route, "${LATER}")) == [field_name(route)]
