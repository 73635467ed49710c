import pytest
from hypothesis import given
from hypothesis import strategies as st
from inline_snapshot import snapshot

from tests.support.findings import numbers, of_rule, reported
from tests.support.gpu_checks import dstack_task, gpu_pod, gpu_pod_spec, report_on, severities, undecided
from tests.support.manifests import GPU, container, deployment, obj

RULE = "gpu-parallelism"
SERVE = "vllm serve /models/chat"


def shell(script, gpus=2, **fields):
    return gpu_pod(None, gpus, command=["/bin/bash", "-lc"], args=[script], **fields)


def group(script, size, gpus=8):
    leader = {"spec": gpu_pod_spec(None, gpus, command=["sh", "-c", script])}
    template = {"size": size, "leaderTemplate": leader, "workerTemplate": {"spec": gpu_pod_spec(None, gpus)}}
    return obj("leaderworkerset.x-k8s.io/v1", "LeaderWorkerSet", {"replicas": 3, "leaderWorkerTemplate": template})


STYLES = [
    lambda words, gpus: gpu_pod(None, gpus, command=words),
    lambda words, gpus: shell("set -e\nexec " + " \\\n  ".join(words) + " 2>&1 | tee log", gpus),
    lambda words, gpus: deployment(gpu_pod_spec(None, gpus, command=words[:1], args=words[1:]), replicas=8),
    lambda words, gpus: dstack_task(gpus, commands=["pip install vllm", " ".join(words)]),
]
SERVERS = [
    (["vllm", "serve", "m"], "-tp {} -pp {} -dp {}"),
    (["/opt/bin/vllm", "serve", "m"], "--tensor-parallel-size {} --pipeline_parallel_size={} --data-parallel-size {}"),
    (["python3", "-m", "vllm.entrypoints.openai.api_server"], "--tensor-parallel={} -pp={} -dp {}"),
    (["python", "-u", "-m", "sglang.launch_server"], "--tp {} --pp-size {} --dp-size={}"),
]


@pytest.mark.proves("gpu-parallelism")
@given(st.sampled_from(SERVERS), st.sampled_from(STYLES), st.tuples(*[st.integers(1, 3)] * 3), st.integers(1, 12))
def test_denies_exactly_a_product_above_the_gpus(server, style, sizes, gpus):
    words = [*server[0], *server[1].format(*sizes).split()]
    needed = sizes[0] * sizes[1] * sizes[2]
    found = of_rule(report_on(style(words, gpus)), RULE)
    assert [(one.severity, numbers(one.location.label)) for one in found] == (
        [("error", [needed])] if needed > gpus else []
    )
    assert of_rule(report_on(style(words, needed)), RULE) == []


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (
            gpu_pod(None, 2, image="vllm/vllm-openai:v0.11.0", args=["--model", "m", "-tp", "$(TP)"], env={"TP": "4"}),
            snapshot("""\
error[gpu-parallelism] vLLM shards over 4 GPUs (tensor 4), but its container has 2
  at spec.containers[0].args[3]: needs 4 GPUs
  see spec.containers[0].env[0].value: tensor-parallel size
  see spec.containers[0].resources.limits[nvidia.com/gpu]: its container has 2
  help: lower the tensor-parallel size to 2, or give its container 4 GPUs
"""),
        ),
        (
            gpu_pod(None, 2, command=["sglang", "serve", "--tp=1", "--pp=3", "--dp=3", "--nnodes=2"]),
            snapshot("""\
error[gpu-parallelism] SGLang shards over 9 GPUs (pipeline 3 x data 3), 5 on each of 2 nodes, but its container has 2
  at spec.containers[0].command[3]: needs 5 GPUs
  see spec.containers[0].command[4]: data-parallel size
  see spec.containers[0].resources.limits[nvidia.com/gpu]: its container has 2
  help: lower the product of the sizes to 4, or give its container 5 GPUs
"""),
        ),
        (
            group(f"bash multi-node-serving.sh leader; {SERVE} -tp 8 -pp 3", 2),
            snapshot("""\
error[gpu-parallelism] vLLM shards over 24 GPUs (tensor 8 x pipeline 3), but its group has 16
  at spec.leaderWorkerTemplate.leaderTemplate.spec.containers[0].command[2]: needs 24 GPUs
  see spec.leaderWorkerTemplate.workerTemplate.spec.containers[0].resources.limits[nvidia.com/gpu]: its group has 16
  help: lower the product of the sizes to 16, or give its group 24 GPUs
warning[gpu-shared-memory] this container works on 8 GPUs with the default 64 MB of /dev/shm
  at spec.leaderWorkerTemplate.workerTemplate.spec.containers[0].resources.limits[nvidia.com/gpu]: their processes talk through shared memory
  help: mount an emptyDir volume with medium: Memory at /dev/shm
"""),
        ),
    ],
)
def test_the_whole_finding(given, expected):
    assert reported(report_on(given)) == expected


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (
            shell(f'{SERVE} -tp "$TP"', env={"TP": "4"}),
            snapshot("""\
error[gpu-parallelism] vLLM shards over 4 GPUs (tensor 4), but its container has 2
  at spec.containers[0].args[0]: needs 4 GPUs
  see spec.containers[0].env[0].value: tensor-parallel size
  see spec.containers[0].resources.limits[nvidia.com/gpu]: its container has 2
  help: lower the tensor-parallel size to 2, or give its container 4 GPUs
"""),
        ),
        (
            shell(f"{SERVE} -tp ${{TP:-1}}", env={"TP": "4"}),
            snapshot("""\
error[gpu-parallelism] vLLM shards over 4 GPUs (tensor 4), but its container has 2
  at spec.containers[0].args[0]: needs 4 GPUs
  see spec.containers[0].env[0].value: tensor-parallel size
  see spec.containers[0].resources.limits[nvidia.com/gpu]: its container has 2
  help: lower the tensor-parallel size to 2, or give its container 4 GPUs
"""),
        ),
        (
            shell(f"HF_HOME=/cache nohup {SERVE} -tp 1 -tp 4 & wait"),
            snapshot("""\
error[gpu-parallelism] vLLM shards over 4 GPUs (tensor 4), but its container has 2
  at spec.containers[0].args[0]: needs 4 GPUs
  see spec.containers[0].resources.limits[nvidia.com/gpu]: its container has 2
  help: lower the tensor-parallel size to 2, or give its container 4 GPUs
"""),
        ),
        (
            shell(f"{SERVE} -tp 1 &\n{SERVE} -tp 4"),
            snapshot("""\
error[gpu-parallelism] vLLM shards over 4 GPUs (tensor 4), but its container has 2
  at spec.containers[0].args[0]: needs 4 GPUs
  see spec.containers[0].resources.limits[nvidia.com/gpu]: its container has 2
  help: lower the tensor-parallel size to 2, or give its container 4 GPUs
"""),
        ),
        (
            shell("vllm serve $MODEL --served-model-name $NAME -tp 4 --distributed-executor-backend mp"),
            snapshot("""\
error[gpu-parallelism] vLLM shards over 4 GPUs (tensor 4), but its container has 2
  at spec.containers[0].args[0]: needs 4 GPUs
  see spec.containers[0].resources.limits[nvidia.com/gpu]: its container has 2
  help: lower the tensor-parallel size to 2, or give its container 4 GPUs
"""),
        ),
        (
            shell(f"{SERVE} -tp 4 --nnodes 1"),
            snapshot("""\
error[gpu-parallelism] vLLM shards over 4 GPUs (tensor 4), but its container has 2
  at spec.containers[0].args[0]: needs 4 GPUs
  see spec.containers[0].resources.limits[nvidia.com/gpu]: its container has 2
  help: lower the tensor-parallel size to 2, or give its container 4 GPUs
"""),
        ),
        (
            shell(f"{SERVE} -tp 4 -dp 8 --data-parallel-rank 3"),
            snapshot("""\
error[gpu-parallelism] vLLM shards over 4 GPUs (tensor 4), but its container has 2
  at spec.containers[0].args[0]: needs 4 GPUs
  see spec.containers[0].resources.limits[nvidia.com/gpu]: its container has 2
  help: lower the tensor-parallel size to 2, or give its container 4 GPUs
"""),
        ),
        (
            shell(f"{SERVE} -tp 4 -pp $STAGES"),
            snapshot("""\
error[gpu-parallelism] vLLM shards over 4 GPUs (tensor 4), but its container has 2
  at spec.containers[0].args[0]: needs 4 GPUs
  see spec.containers[0].resources.limits[nvidia.com/gpu]: its container has 2
  help: lower the tensor-parallel size to 2, or give its container 4 GPUs
"""),
        ),
        (
            shell(f"{SERVE} -tp 4 --middleware first second"),
            snapshot("""\
error[gpu-parallelism] vLLM shards over 4 GPUs (tensor 4), but its container has 2
  at spec.containers[0].args[0]: needs 4 GPUs
  see spec.containers[0].resources.limits[nvidia.com/gpu]: its container has 2
  help: lower the tensor-parallel size to 2, or give its container 4 GPUs
"""),
        ),
        (
            gpu_pod(
                spec={"containers": [container(name="proxy"), container({GPU: 2}, command=[*SERVE.split(), "-tp=4"])]}
            ),
            snapshot("""\
error[gpu-parallelism] vLLM shards over 4 GPUs (tensor 4), but its container has 2
  at spec.containers[1].command[3]: needs 4 GPUs
  see spec.containers[1].resources.limits[nvidia.com/gpu]: its container has 2
  help: lower the tensor-parallel size to 2, or give its container 4 GPUs
"""),
        ),
        (
            gpu_pod(
                spec={
                    "containers": [
                        container({GPU: 2}, command=[*SERVE.split(), "-tp=4"]),
                        container({GPU: 2}, name="b"),
                    ]
                }
            ),
            snapshot("""\
error[gpu-parallelism] vLLM shards over 4 GPUs (tensor 4), but its container has 2
  at spec.containers[0].command[3]: needs 4 GPUs
  see spec.containers[0].resources.limits[nvidia.com/gpu]: its container has 2
  help: lower the tensor-parallel size to 2, or give its container 4 GPUs
"""),
        ),
    ],
)
def test_denies(given, expected):
    assert reported(report_on(given)) == expected


def test_local_data_parallel_ranks_count():
    assert reported(report_on(shell(f"{SERVE} -dp 16 --data-parallel-size-local 4"))) == snapshot("""\
error[gpu-parallelism] vLLM shards over 4 GPUs (data 4), but its container has 2
  at spec.containers[0].args[0]: needs 4 GPUs
  see spec.containers[0].resources.limits[nvidia.com/gpu]: its container has 2
  help: lower the data-parallel size to 2, or give its container 4 GPUs
""")


def test_ray_is_no_excuse_for_sglang():
    assert severities(RULE, shell("ray start --head; python -m sglang.launch_server --tp 4")) == ["error"]


@pytest.mark.parametrize(("length", "expected"), [(2**17, ["error"]), (2**17 + 1, [])])
def test_a_command_too_long_to_run_is_not_read(length, expected):
    assert severities(RULE, dstack_task(2, commands=[f"{SERVE} -tp 4 #".ljust(length, "x")])) == expected


def test_a_task_is_called_a_task():
    assert reported(report_on(dstack_task(2, commands=[f"{SERVE} -tp 4"]))) == snapshot("""\
error[gpu-parallelism] vLLM shards over 4 GPUs (tensor 4), but its task has 2
  at commands[0]: needs 4 GPUs
  see resources.gpu: its task has 2
  help: lower the tensor-parallel size to 2, or give its task 4 GPUs
""")


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (
            shell(f'if [ -n "$BIG" ]; then {SERVE} -tp 4; fi'),
            snapshot("""\
warning[gpu-parallelism] vLLM shards over 4 GPUs (tensor 4), but its container has 2; the script may take another branch
  at spec.containers[0].args[0]: needs 4 GPUs
  see spec.containers[0].resources.limits[nvidia.com/gpu]: its container has 2
  help: lower the tensor-parallel size to 2, or give its container 4 GPUs
warning[gpu-shared-memory] this container works on 2 GPUs with the default 64 MB of /dev/shm
  at spec.containers[0].resources.limits[nvidia.com/gpu]: their processes talk through shared memory
  help: mount an emptyDir volume with medium: Memory at /dev/shm
"""),
        ),
        (
            shell(f"test -f small || {SERVE} -tp 4"),
            snapshot("""\
warning[gpu-parallelism] vLLM shards over 4 GPUs (tensor 4), but its container has 2; the script may take another branch
  at spec.containers[0].args[0]: needs 4 GPUs
  see spec.containers[0].resources.limits[nvidia.com/gpu]: its container has 2
  help: lower the tensor-parallel size to 2, or give its container 4 GPUs
warning[gpu-shared-memory] this container works on 2 GPUs with the default 64 MB of /dev/shm
  at spec.containers[0].resources.limits[nvidia.com/gpu]: their processes talk through shared memory
  help: mount an emptyDir volume with medium: Memory at /dev/shm
"""),
        ),
        (
            shell(f"srun {SERVE} -tp 4"),
            snapshot("""\
warning[gpu-parallelism] vLLM shards over 4 GPUs (tensor 4), but its container has 2; another program starts the server
  at spec.containers[0].args[0]: needs 4 GPUs
  see spec.containers[0].resources.limits[nvidia.com/gpu]: its container has 2
  help: lower the tensor-parallel size to 2, or give its container 4 GPUs
warning[gpu-shared-memory] this container works on 2 GPUs with the default 64 MB of /dev/shm
  at spec.containers[0].resources.limits[nvidia.com/gpu]: their processes talk through shared memory
  help: mount an emptyDir volume with medium: Memory at /dev/shm
"""),
        ),
        (
            shell(f"ssh big '{SERVE} -tp 4'"),
            snapshot("""\
warning[gpu-parallelism] vLLM shards over 4 GPUs (tensor 4), but its container has 2; another program starts the server
  at spec.containers[0].args[0]: needs 4 GPUs
  see spec.containers[0].resources.limits[nvidia.com/gpu]: its container has 2
  help: lower the tensor-parallel size to 2, or give its container 4 GPUs
warning[gpu-shared-memory] this container works on 2 GPUs with the default 64 MB of /dev/shm
  at spec.containers[0].resources.limits[nvidia.com/gpu]: their processes talk through shared memory
  help: mount an emptyDir volume with medium: Memory at /dev/shm
"""),
        ),
        (
            gpu_pod(None, 2, command=["submit", f"{SERVE} -tp 4"]),
            snapshot("""\
warning[gpu-parallelism] vLLM shards over 4 GPUs (tensor 4), but its container has 2; another program starts the server
  at spec.containers[0].command[1]: needs 4 GPUs
  see spec.containers[0].resources.limits[nvidia.com/gpu]: its container has 2
  help: lower the tensor-parallel size to 2, or give its container 4 GPUs
warning[gpu-shared-memory] this container works on 2 GPUs with the default 64 MB of /dev/shm
  at spec.containers[0].resources.limits[nvidia.com/gpu]: their processes talk through shared memory
  help: mount an emptyDir volume with medium: Memory at /dev/shm
"""),
        ),
        (
            shell(f"{SERVE} -tp 4 $EXTRA"),
            snapshot("""\
warning[gpu-parallelism] vLLM shards over 4 GPUs (tensor 4), but its container has 2; more flags come from a variable or a file
  at spec.containers[0].args[0]: needs 4 GPUs
  see spec.containers[0].resources.limits[nvidia.com/gpu]: its container has 2
  help: lower the tensor-parallel size to 2, or give its container 4 GPUs
warning[gpu-shared-memory] this container works on 2 GPUs with the default 64 MB of /dev/shm
  at spec.containers[0].resources.limits[nvidia.com/gpu]: their processes talk through shared memory
  help: mount an emptyDir volume with medium: Memory at /dev/shm
"""),
        ),
        (
            shell(f'{SERVE} -tp 4 --enforce-eager "$@"'),
            snapshot("""\
warning[gpu-parallelism] vLLM shards over 4 GPUs (tensor 4), but its container has 2; more flags come from a variable or a file
  at spec.containers[0].args[0]: needs 4 GPUs
  see spec.containers[0].resources.limits[nvidia.com/gpu]: its container has 2
  help: lower the tensor-parallel size to 2, or give its container 4 GPUs
warning[gpu-shared-memory] this container works on 2 GPUs with the default 64 MB of /dev/shm
  at spec.containers[0].resources.limits[nvidia.com/gpu]: their processes talk through shared memory
  help: mount an emptyDir volume with medium: Memory at /dev/shm
"""),
        ),
        (
            shell(f"{SERVE} -tp 4 --enable-lora $*"),
            snapshot("""\
warning[gpu-parallelism] vLLM shards over 4 GPUs (tensor 4), but its container has 2; more flags come from a variable or a file
  at spec.containers[0].args[0]: needs 4 GPUs
  see spec.containers[0].resources.limits[nvidia.com/gpu]: its container has 2
  help: lower the tensor-parallel size to 2, or give its container 4 GPUs
warning[gpu-shared-memory] this container works on 2 GPUs with the default 64 MB of /dev/shm
  at spec.containers[0].resources.limits[nvidia.com/gpu]: their processes talk through shared memory
  help: mount an emptyDir volume with medium: Memory at /dev/shm
"""),
        ),
        (
            shell(f"{SERVE} -tp 4 --disable-log-stats $EXTRA"),
            snapshot("""\
warning[gpu-parallelism] vLLM shards over 4 GPUs (tensor 4), but its container has 2; more flags come from a variable or a file
  at spec.containers[0].args[0]: needs 4 GPUs
  see spec.containers[0].resources.limits[nvidia.com/gpu]: its container has 2
  help: lower the tensor-parallel size to 2, or give its container 4 GPUs
warning[gpu-shared-memory] this container works on 2 GPUs with the default 64 MB of /dev/shm
  at spec.containers[0].resources.limits[nvidia.com/gpu]: their processes talk through shared memory
  help: mount an emptyDir volume with medium: Memory at /dev/shm
"""),
        ),
        (
            shell(f"{SERVE} -tp 4 --trust-remote-code $EXTRA last"),
            snapshot("""\
warning[gpu-parallelism] vLLM shards over 4 GPUs (tensor 4), but its container has 2; more flags come from a variable or a file
  at spec.containers[0].args[0]: needs 4 GPUs
  see spec.containers[0].resources.limits[nvidia.com/gpu]: its container has 2
  help: lower the tensor-parallel size to 2, or give its container 4 GPUs
warning[gpu-shared-memory] this container works on 2 GPUs with the default 64 MB of /dev/shm
  at spec.containers[0].resources.limits[nvidia.com/gpu]: their processes talk through shared memory
  help: mount an emptyDir volume with medium: Memory at /dev/shm
"""),
        ),
        (
            gpu_pod(None, 2, args=["sh", "-c", f"{SERVE} -tp 4"]),
            snapshot("""\
warning[gpu-parallelism] vLLM shards over 4 GPUs (tensor 4), but its container has 2; the image's entry point gets these arguments first
  at spec.containers[0].args[2]: needs 4 GPUs
  see spec.containers[0].resources.limits[nvidia.com/gpu]: its container has 2
  help: lower the tensor-parallel size to 2, or give its container 4 GPUs
warning[gpu-shared-memory] this container works on 2 GPUs with the default 64 MB of /dev/shm
  at spec.containers[0].resources.limits[nvidia.com/gpu]: their processes talk through shared memory
  help: mount an emptyDir volume with medium: Memory at /dev/shm
"""),
        ),
        (
            shell(f"{SERVE} -tp 4 --data-parallel-backend ray"),
            snapshot("""\
warning[gpu-parallelism] vLLM shards over 4 GPUs (tensor 4), but its container has 2; Ray may bring in other nodes
  at spec.containers[0].args[0]: needs 4 GPUs
  see spec.containers[0].resources.limits[nvidia.com/gpu]: its container has 2
  help: lower the tensor-parallel size to 2, or give its container 4 GPUs
warning[gpu-shared-memory] this container works on 2 GPUs with the default 64 MB of /dev/shm
  at spec.containers[0].resources.limits[nvidia.com/gpu]: their processes talk through shared memory
  help: mount an emptyDir volume with medium: Memory at /dev/shm
"""),
        ),
        (
            shell(f"{SERVE} -tp 4 --data-parallel-backend $BACKEND"),
            snapshot("""\
warning[gpu-parallelism] vLLM shards over 4 GPUs (tensor 4), but its container has 2; Ray may bring in other nodes
  at spec.containers[0].args[0]: needs 4 GPUs
  see spec.containers[0].resources.limits[nvidia.com/gpu]: its container has 2
  help: lower the tensor-parallel size to 2, or give its container 4 GPUs
warning[gpu-shared-memory] this container works on 2 GPUs with the default 64 MB of /dev/shm
  at spec.containers[0].resources.limits[nvidia.com/gpu]: their processes talk through shared memory
  help: mount an emptyDir volume with medium: Memory at /dev/shm
"""),
        ),
        (
            shell(f"{SERVE} -tp 4 --config serve.yaml"),
            snapshot("""\
warning[gpu-parallelism] vLLM shards over 4 GPUs (tensor 4), but its container has 2; more flags come from a variable or a file
  at spec.containers[0].args[0]: needs 4 GPUs
  see spec.containers[0].resources.limits[nvidia.com/gpu]: its container has 2
  help: lower the tensor-parallel size to 2, or give its container 4 GPUs
warning[gpu-shared-memory] this container works on 2 GPUs with the default 64 MB of /dev/shm
  at spec.containers[0].resources.limits[nvidia.com/gpu]: their processes talk through shared memory
  help: mount an emptyDir volume with medium: Memory at /dev/shm
"""),
        ),
        (
            gpu_pod(None, 2, args=[*SERVE.split(), "-tp=4"]),
            snapshot("""\
warning[gpu-parallelism] vLLM shards over 4 GPUs (tensor 4), but its container has 2; the image's entry point gets these arguments first
  at spec.containers[0].args[3]: needs 4 GPUs
  see spec.containers[0].resources.limits[nvidia.com/gpu]: its container has 2
  help: lower the tensor-parallel size to 2, or give its container 4 GPUs
warning[gpu-shared-memory] this container works on 2 GPUs with the default 64 MB of /dev/shm
  at spec.containers[0].resources.limits[nvidia.com/gpu]: their processes talk through shared memory
  help: mount an emptyDir volume with medium: Memory at /dev/shm
"""),
        ),
        (
            gpu_pod(None, 2, image="example.com/my-vllm:1", args=["--tensor-parallel-size=4"]),
            snapshot("""\
warning[gpu-parallelism] vLLM shards over 4 GPUs (tensor 4), but its container has 2; the image's entry point gets these arguments first
  at spec.containers[0].args[0]: needs 4 GPUs
  see spec.containers[0].resources.limits[nvidia.com/gpu]: its container has 2
  help: lower the tensor-parallel size to 2, or give its container 4 GPUs
warning[gpu-shared-memory] this container works on 2 GPUs with the default 64 MB of /dev/shm
  at spec.containers[0].resources.limits[nvidia.com/gpu]: their processes talk through shared memory
  help: mount an emptyDir volume with medium: Memory at /dev/shm
"""),
        ),
        (
            shell(f"{SERVE} -tp 4 --distributed-executor-backend ray"),
            snapshot("""\
warning[gpu-parallelism] vLLM shards over 4 GPUs (tensor 4), but its container has 2; Ray may bring in other nodes
  at spec.containers[0].args[0]: needs 4 GPUs
  see spec.containers[0].resources.limits[nvidia.com/gpu]: its container has 2
  help: lower the tensor-parallel size to 2, or give its container 4 GPUs
warning[gpu-shared-memory] this container works on 2 GPUs with the default 64 MB of /dev/shm
  at spec.containers[0].resources.limits[nvidia.com/gpu]: their processes talk through shared memory
  help: mount an emptyDir volume with medium: Memory at /dev/shm
"""),
        ),
        (
            shell(f"{SERVE} -tp 4 --worker_use_ray"),
            snapshot("""\
warning[gpu-parallelism] vLLM shards over 4 GPUs (tensor 4), but its container has 2; Ray may bring in other nodes
  at spec.containers[0].args[0]: needs 4 GPUs
  see spec.containers[0].resources.limits[nvidia.com/gpu]: its container has 2
  help: lower the tensor-parallel size to 2, or give its container 4 GPUs
warning[gpu-shared-memory] this container works on 2 GPUs with the default 64 MB of /dev/shm
  at spec.containers[0].resources.limits[nvidia.com/gpu]: their processes talk through shared memory
  help: mount an emptyDir volume with medium: Memory at /dev/shm
"""),
        ),
        (
            shell(f"{SERVE} -tp 4 --distributed-executor-backend $BACKEND"),
            snapshot("""\
warning[gpu-parallelism] vLLM shards over 4 GPUs (tensor 4), but its container has 2; Ray may bring in other nodes
  at spec.containers[0].args[0]: needs 4 GPUs
  see spec.containers[0].resources.limits[nvidia.com/gpu]: its container has 2
  help: lower the tensor-parallel size to 2, or give its container 4 GPUs
warning[gpu-shared-memory] this container works on 2 GPUs with the default 64 MB of /dev/shm
  at spec.containers[0].resources.limits[nvidia.com/gpu]: their processes talk through shared memory
  help: mount an emptyDir volume with medium: Memory at /dev/shm
"""),
        ),
        (
            shell(f"bash /scripts/join.sh; {SERVE} -tp 4"),
            snapshot("""\
warning[gpu-parallelism] vLLM shards over 4 GPUs (tensor 4), but its container has 2; Ray may bring in other nodes
  at spec.containers[0].args[0]: needs 4 GPUs
  see spec.containers[0].resources.limits[nvidia.com/gpu]: its container has 2
  help: lower the tensor-parallel size to 2, or give its container 4 GPUs
warning[gpu-shared-memory] this container works on 2 GPUs with the default 64 MB of /dev/shm
  at spec.containers[0].resources.limits[nvidia.com/gpu]: their processes talk through shared memory
  help: mount an emptyDir volume with medium: Memory at /dev/shm
"""),
        ),
        (
            shell(f"{SERVE} -tp 4", env={"RAY_HEAD": "head"}),
            snapshot("""\
warning[gpu-parallelism] vLLM shards over 4 GPUs (tensor 4), but its container has 2; Ray may bring in other nodes
  at spec.containers[0].args[0]: needs 4 GPUs
  see spec.containers[0].resources.limits[nvidia.com/gpu]: its container has 2
  help: lower the tensor-parallel size to 2, or give its container 4 GPUs
warning[gpu-shared-memory] this container works on 2 GPUs with the default 64 MB of /dev/shm
  at spec.containers[0].resources.limits[nvidia.com/gpu]: their processes talk through shared memory
  help: mount an emptyDir volume with medium: Memory at /dev/shm
"""),
        ),
        (
            shell(f"{SERVE} -tp 4", securityContext={"privileged": True}),
            snapshot("""\
warning[gpu-parallelism] vLLM shards over 4 GPUs (tensor 4), but its container has 2; a privileged container also sees GPUs that it did not ask for
  at spec.containers[0].args[0]: needs 4 GPUs
  see spec.containers[0].resources.limits[nvidia.com/gpu]: its container has 2
  help: lower the tensor-parallel size to 2, or give its container 4 GPUs
warning[gpu-shared-memory] this container works on 2 GPUs with the default 64 MB of /dev/shm
  at spec.containers[0].resources.limits[nvidia.com/gpu]: their processes talk through shared memory
  help: mount an emptyDir volume with medium: Memory at /dev/shm
"""),
        ),
        (
            shell(f"{SERVE} -tp 4", env={"NVIDIA_VISIBLE_DEVICES": "all"}),
            snapshot("""\
warning[gpu-parallelism] vLLM shards over 4 GPUs (tensor 4), but its container has 2; NVIDIA_VISIBLE_DEVICES may show it GPUs that it did not ask for
  at spec.containers[0].args[0]: needs 4 GPUs
  see spec.containers[0].resources.limits[nvidia.com/gpu]: its container has 2
  help: lower the tensor-parallel size to 2, or give its container 4 GPUs
warning[gpu-shared-memory] this container works on 2 GPUs with the default 64 MB of /dev/shm
  at spec.containers[0].resources.limits[nvidia.com/gpu]: their processes talk through shared memory
  help: mount an emptyDir volume with medium: Memory at /dev/shm
"""),
        ),
    ],
)
def test_doubt_only_warns(given, expected):
    assert reported(report_on(given)) == expected


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (
            shell(f"{SERVE} -tp 8 --nnodes 2 $EXTRA"),
            snapshot("""\
warning[gpu-parallelism] vLLM shards over 8 GPUs (tensor 8), 4 on each of 2 nodes, but its container has 2; more flags come from a variable or a file
  at spec.containers[0].args[0]: needs 4 GPUs
  see spec.containers[0].resources.limits[nvidia.com/gpu]: its container has 2
  help: lower the tensor-parallel size to 4, or give its container 4 GPUs
warning[gpu-shared-memory] this container works on 2 GPUs with the default 64 MB of /dev/shm
  at spec.containers[0].resources.limits[nvidia.com/gpu]: their processes talk through shared memory
  help: mount an emptyDir volume with medium: Memory at /dev/shm
"""),
        ),
        (
            group(f"{SERVE} -tp 32 $EXTRA", 2),
            snapshot("""\
warning[gpu-parallelism] vLLM shards over 32 GPUs (tensor 32), but its group has 16; more flags come from a variable or a file
  at spec.leaderWorkerTemplate.leaderTemplate.spec.containers[0].command[2]: needs 32 GPUs
  see spec.leaderWorkerTemplate.workerTemplate.spec.containers[0].resources.limits[nvidia.com/gpu]: its group has 16
  help: lower the tensor-parallel size to 16, or give its group 32 GPUs
warning[gpu-shared-memory] this container works on 8 GPUs with the default 64 MB of /dev/shm
  at spec.leaderWorkerTemplate.leaderTemplate.spec.containers[0].resources.limits[nvidia.com/gpu]: their processes talk through shared memory
  help: mount an emptyDir volume with medium: Memory at /dev/shm
warning[gpu-shared-memory] this container works on 8 GPUs with the default 64 MB of /dev/shm
  at spec.leaderWorkerTemplate.workerTemplate.spec.containers[0].resources.limits[nvidia.com/gpu]: their processes talk through shared memory
  help: mount an emptyDir volume with medium: Memory at /dev/shm
"""),
        ),
    ],
)
def test_doubt_only_warns_about_several_nodes_too(given, expected):
    assert reported(report_on(given)) == expected


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (shell(f"{SERVE} -tp $TP"), snapshot(([], [("the tensor-parallel size is not known", None)]))),
        (
            shell(f"TP=$(count); {SERVE} -tp $TP", env={"TP": "4"}),
            snapshot(([], [("the tensor-parallel size is not known", None)])),
        ),
        (
            shell(f"{SERVE} -tp $(nvidia-smi -L | wc -l)"),
            snapshot(([], [("the tensor-parallel size is not known", None)])),
        ),
        (shell(f"{SERVE} -tp {'9' * 5000}"), snapshot(([], [("the tensor-parallel size is not known", None)]))),
        (
            gpu_pod(None, 2, command=[*SERVE.split(), "-tp", "$TP"], env={"TP": "4"}),
            snapshot(([], [("the tensor-parallel size is not known", None)])),
        ),
        (shell(f"{SERVE} -tp 4", "${GPUS}"), snapshot(([], [("the number of GPUs is not known", None)]))),
        (
            shell(f"ray start --head; {SERVE} -tp 4"),
            snapshot(([], [("vLLM may run on several nodes, whose GPUs are not known", None)])),
        ),
        (
            shell(f"./ray_init.sh leader; {SERVE} -tp 4"),
            snapshot(([], [("vLLM may run on several nodes, whose GPUs are not known", None)])),
        ),
        (
            shell(f"ray start --head; ray job list; {SERVE} -tp 4"),
            snapshot(([], [("vLLM may run on several nodes, whose GPUs are not known", None)])),
        ),
        (
            shell(f"{SERVE} -tp 4", env={"TPU_MULTIHOST_BACKEND": "ray"}),
            snapshot(([], [("vLLM may run on several nodes, whose GPUs are not known", None)])),
        ),
        (shell(f"{SERVE} -tp {'9' * 10}"), snapshot(([], [("the tensor-parallel size is not known", None)]))),
        (
            shell(f"{SERVE} -tp 4 --nnodes $NODES"),
            snapshot(([], [("vLLM may run on several nodes, whose GPUs are not known", None)])),
        ),
        (
            group(f"{SERVE} -tp 16", "${SIZE}"),
            snapshot(([], [("vLLM may run on several nodes, whose GPUs are not known", None)])),
        ),
        (
            shell(f"ray start \\\n --address=head:6379; {SERVE} -tp 4"),
            snapshot(([], [("vLLM joins a Ray cluster whose GPUs are not known", None)])),
        ),
        (
            shell(f"{SERVE} -tp 4", env={"RAY_ADDRESS": "head:6379"}),
            snapshot(([], [("vLLM joins a Ray cluster whose GPUs are not known", None)])),
        ),
        (
            dstack_task("1..", commands=[f"{SERVE} -tp 4"]),
            snapshot(([], [("the task may get more GPUs than its minimum", None)])),
        ),
    ],
)
def test_unchecked(given, expected):
    assert (severities(RULE, given), undecided(RULE, given)) == expected


@pytest.mark.parametrize(
    "given",
    [
        group(f"ray start --head; {SERVE} -tp 8 -pp 2", 2),
        group("python3 -m sglang.launch_server --tp 16 --nnodes $(LWS_GROUP_SIZE)", 2),
        shell("python3 -m sglang.launch_server --tp 4 --nnodes 2"),
        shell("python3 -m sglang.launch_server --tp 2 --dp 2 --enable-dp-attention"),
        shell(f"{SERVE} -tp 2 -dp 8 --headless"),
        shell(f"{SERVE} -tp 8 -dp 2 --data-parallel-size-local 0"),
        shell(f"{SERVE} -tp 4", 0),
        shell(f"{SERVE} -tp 2 # -tp 4"),
        shell(f"echo {SERVE} -tp 4"),
        shell(f"{SERVE}; benchmark --tp 4"),
        shell("vllm bench serve --tensor-parallel-size 4"),
        shell(f"""{SERVE} --speculative-config '{{"draft_tensor_parallel_size": 4}}'"""),
        gpu_pod(None, 2, command=["python3", "server.py", "--tp=8"], image="example.com/vllm:1"),
        gpu_pod(None, 2, args=["server.py", "--tp=8"], image="example.com/vllm:1"),
        gpu_pod(None, 2, args=["--backend=vllm", "--tp=8"]),
        dstack_task(2, commands=[f"{SERVE} -tp $DSTACK_GPUS_NUM"]),
        dstack_task(2, commands=[f"{SERVE} -tp 4"], nodes=2),
    ],
)
def test_passes(given):
    assert of_rule(report_on(given), RULE) == undecided(RULE, given) == []


@given(st.lists(st.sampled_from([*"'\"\\$(){};#\n ", "vllm serve ", "-tp ", "--", "=", "٣", "2"]), max_size=25))
def test_broken_shell_never_needs_more_than_it_names(pieces):
    script = " ".join(pieces)
    assert of_rule(report_on(shell(script, 2)), RULE) == []


@pytest.mark.parametrize("image", ["${IMAGE}", "example.com/chat:1"])
@pytest.mark.parametrize("flag", ["--tensor-parallel-size", "--tp-size", "--num-shard"])
def test_an_unknown_image_is_told_by_its_flags(image, flag):
    def verdict(*args):
        return severities(RULE, gpu_pod(None, 2, image=image, args=list(args)))

    assert (verdict("--port=80", f"{flag}=4"), verdict(flag, "4"), verdict(flag, "2")) == (["warning"], ["warning"], [])
    assert verdict("train.py", flag, "4") == []
