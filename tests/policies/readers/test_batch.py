import json
import re

import pytest

from tests.support.checking import check_text, errors, subjects_of
from tests.support.launchers import batch_job, check_json, image, pinned, script
from tests.support.reading import seen


def read(job):
    return subjects_of(json.dumps(job), "job.json")


def snake_case(job):
    return json.loads(re.sub(r"(?<=[a-z])[A-Z]", lambda capital: f"_{capital[0].lower()}", json.dumps(job)))


@pytest.mark.parametrize("spell", [dict, snake_case])
def test_a_job_is_a_pool_and_a_workload(spell):
    job = batch_job(
        image("nvidia/cuda:12.4.1-base", entrypoint="python3", commands=["run.py", "$BATCH_TASK_INDEX"]),
        install=True,
        accelerators=pinned("550.54.15", count="1"),
        bootDisk={"type": "pd-ssd"},
        disks=[{"newDisk": {"type": "local-ssd"}}],
    )
    pool, workload = read(spell(job))
    hardware = workload.hardware
    assert pool.hardware is hardware
    assert [disk.value for disk in (pool.hardware.boot_disk_type, *pool.data_disk_types)] == ["pd-ssd", "local-ssd"]
    values = hardware.machine_type, hardware.gpu, hardware.gpus_per_machine, hardware.driver, workload.gpus
    assert [value.value for value in values] == ["g2-standard-8", "nvidia-l4", 1, "550.54.15", 1]
    [container] = workload.containers
    assert container.image.value == "nvidia/cuda:12.4.1-base"
    assert [word.value for word in container.command] == ["python3", "run.py", "$BATCH_TASK_INDEX"]


def test_a_lone_mapping_stands_for_a_list():
    job = batch_job()
    job["allocationPolicy"]["instances"] = {"policy": {"accelerators": {"type_": "nvidia-l4", "count": 2}}}
    _, workload = read(job)
    assert (workload.hardware.gpu.value, workload.gpus.value) == ("nvidia-l4", 2)


@pytest.mark.parametrize(
    ("fields", "gpus"),
    [
        ({"machine": "g2-standard-24"}, ("derived", 2)),
        ({"machine": "n1-standard-4"}, "absent"),
        ({"machine": "z9-highgpu-8g"}, "unknown"),
        ({"template": "gpu-vm"}, "unknown"),
    ],
)
def test_the_gpus_of_a_task(fields, gpus):
    assert seen(read(batch_job(**fields))[-1].gpus) == gpus


def test_instance_flexibility_overrides_the_machine():
    job = batch_job(machine="n1-standard-4")
    selections = {"a": {"machineTypes": ["g2-standard-48"]}, "b": {"machineTypes": ["g2-standard-24"]}}
    job["allocationPolicy"]["instanceFlexibilityPolicy"] = {"instanceSelections": selections}
    _, workload = read(job)
    assert [one.machine_type.value for one in workload.alternatives] == ["g2-standard-48", "g2-standard-24"]
    assert (workload.gpus.value, workload.gpus_at_least) == (2, True)


@pytest.mark.parametrize(
    ("job", "system"),
    [
        (batch_job(image(), {"barrier": {}}), ("defaulted", "cos")),
        (batch_job(image(), script("date")), ("defaulted", "debian")),
        (batch_job(image(), "${MORE}"), "unknown"),
        (batch_job(boot="projects/batch-custom-image/global/images/batch-cos-stable-official-1"), ("written", "cos")),
        (batch_job(boot="projects/lab/global/images/batch-cos-with-driver"), ("written", "custom")),
        (batch_job(bootDisk={"snapshot": "baked"}), ("derived", "custom")),
    ],
)
def test_the_system(job, system):
    assert seen(read(job)[1].host.system) == system


@pytest.mark.parametrize(
    ("text", "boot", "driver"),
    [
        ("cos-extensions install gpu -- -version=R535", "batch-cos", "535"),
        ("cos-extensions install gpu -- \\\n --version=535.183.01", "batch-cos", "535.183.01"),
        ("cos-extensions install gpu -- -version=latest", "batch-cos", None),
        ("cos-extensions install gpu -- -version=R535", "batch-debian", None),
        ("curl -O https://example.com/install_gpu_driver.py\npython3 install_gpu_driver.py", None, "550.54.15"),
        ("python3 cuda_installer.pyz install_driver --force-version 570.124.06", None, "570.124.06"),
        ("python3 cuda_installer.pyz install_driver", None, None),
        ("sh NVIDIA-Linux-x86_64-470.103.01.run -s", None, "470.103.01"),
        ("sh NVIDIA-Linux-x86_64-${VERSION}.run -s", None, None),
        ("apt-get install -y nvidia-driver-535", None, "535"),
        ("apt-get install -y nvidia-driver-535", "projects/lab/global/images/baked", None),
        ("apt-get install -y nvidia-driver-535 || apt-get install -y cuda-drivers-570", None, None),
        ("apt-get install -y cuda", None, None),
    ],
)
def test_a_runnable_installs_the_driver(text, boot, driver):
    workload = read(batch_job(script(text), boot=boot))[-1]
    assert workload.host.installers
    assert workload.hardware.driver.value == driver


@pytest.mark.parametrize(
    "text", ["pip install cuda-python", "apt-get install cuda-toolkit-12-4", "# nvidia-driver-535"]
)
def test_what_is_no_driver(text):
    assert read(batch_job(script(text)))[-1].host.installers == ()


def test_two_sources_of_a_driver_leave_it_open():
    job = batch_job(script("apt install nvidia-driver-580"), install=True, accelerators=pinned("470.103.01"))
    assert read(job)[-1].hardware.driver.unknown


def test_one_mistake_is_reported_once():
    report = check_json(batch_job(install=True, accelerators=[{"type": "nvidia-tesla-t4", "count": 1}]))
    assert [finding.rule for finding in report.findings] == ["gpu-machine"]


def test_a_template_for_envsubst_is_read():
    text = json.dumps(batch_job(install="FLAG", machine="${MACHINE}", accelerators=pinned("${V}", "${GPU}", "${N}")))
    report = check_text(text.replace('"FLAG"', "${INSTALL_GPU_DRIVERS}"), "job.json")
    assert (report.subjects, errors(report)) == (2, set())


def test_other_tools_task_groups_are_passed_over():
    assert read({"task_groups": ["extract", "load"]}) == []
