import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.gpu_checks import Said, dstack_task, gpu_pod, gpu_pod_spec, said, severities
from tests.support.manifests import GPU, container, obj

RULE = "gpu-shared-memory"
PLAIN = "example.com/app:1"
TORCHRUN = ["torchrun", "main.py"]
MESSAGE = "this container works on 2 GPUs with the default 64 MB of /dev/shm"
LABEL = "their processes talk through shared memory"


def running(command, gpus=2, image=PLAIN, **fields):
    return gpu_pod(None, gpus, image=image, command=command, **fields)


def mounting(path):
    return [{"name": "volume", "mountPath": path}]


@pytest.mark.proves("gpu-shared-memory")
@given(
    st.integers(0, 8), st.sampled_from(["/data", "/dev/shm", "/dev/shm/", "/dev/shmem"]), st.booleans(), st.booleans()
)
def test_warns_exactly_for_parallel_work_on_the_default(gpus, path, host_ipc, parallel):
    pod = running(TORCHRUN if parallel else ["render"], gpus, volumeMounts=mounting(path), spec={"hostIPC": host_ipc})
    starved = parallel and gpus > 1 and not host_ipc and path in ("/data", "/dev/shmem")
    assert severities(RULE, pod) == (["warning"] if starved else [])


def test_the_whole_finding():
    advice = "mount an emptyDir volume with medium: Memory at /dev/shm"
    assert said(RULE, running(TORCHRUN)) == [Said("warning", GPU, MESSAGE, advice, LABEL)]


def test_dstack_has_its_own_setting():
    advice = "set resources.shm_size, for example to 16GB"
    assert said(RULE, dstack_task(2, commands=["torchrun main.py"])) == [Said("warning", "gpu", MESSAGE, advice, LABEL)]
    assert said(RULE, dstack_task(2, commands=["torchrun main.py"], resources={"shm_size": "16GB"})) == []


@pytest.mark.parametrize(
    "given",
    [
        running(["accelerate", "launch", "main.py"]),
        running(["python", "Finetune.py"]),
        running(["vllm", "serve", "m", "-tp", "2"]),
        running([], image="nvcr.io/nvidia/pytorch:25.08-py3"),
        running(TORCHRUN, env={"NCCL_SHM_DISABLE": "0"}),
    ],
)
def test_signs_of_parallel_work(given):
    assert severities(RULE, given) == ["warning"]


def ray_cluster():
    head = {"template": {"spec": gpu_pod_spec(None, 2, command=TORCHRUN)}}
    return obj("ray.io/v1", "RayCluster", {"headGroupSpec": head})


@pytest.mark.parametrize(
    "given",
    [
        running(["nvidia-smi"], image="pytorch/pytorch"),
        running(["sh", "-c", "trap : TERM; sleep infinity & wait"], image="pytorch/pytorch"),
        running(["all_reduce_perf", "-g", "2"], image="pytorch/pytorch"),
        running(["python", "-m", "MaxText.train"]),
        running(["python", "constraints.py"]),
        running(["vllm", "serve", "pretrained", "-tp", "1"]),
        running(["sh", "-c", "mount -o remount,size=8g /dev/shm; torchrun main.py"]),
        running(TORCHRUN, env={"NCCL_SHM_DISABLE": "1"}),
        running(TORCHRUN, volumeMounts=mounting("/dev")),
        running(TORCHRUN, volumeMounts=mounting("${SHM}")),
        running(TORCHRUN, spec={"hostIPC": "${IPC}"}),
        gpu_pod(spec={"containers": [container({GPU: 1}, name=name, command=TORCHRUN) for name in "ab"]}),
        gpu_pod(spec={"containers": [{"name": "patched", "command": TORCHRUN, "resources": {"limits": {GPU: 2}}}]}),
        ray_cluster(),
        {"resources": {"accelerators": "L4:2"}, "run": "torchrun main.py"},
    ],
)
def test_passes(given):
    assert said(RULE, given) == []
