import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.gpu_checks import Said, dstack_task, gpu_pod, gpu_pod_spec, said, severities, undecided
from tests.support.manifests import GPU, container, deployment, obj

RULE = "gpu-parallelism"
SERVE = "vllm serve /models/chat"
FOUR_ON_TWO = "vLLM shards over 4 GPUs (tensor 4), but its container has 2"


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
    found = said(RULE, style(words, gpus))
    assert [(one.severity, one.label) for one in found] == (
        [("error", f"needs {needed} GPUs")] if needed > gpus else []
    )
    assert said(RULE, style(words, needed)) == []


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (
            gpu_pod(None, 2, image="vllm/vllm-openai:v0.11.0", args=["--model", "m", "-tp", "$(TP)"], env={"TP": "4"}),
            Said(
                "error",
                "3",
                FOUR_ON_TWO,
                "lower the tensor-parallel size to 2, or give its container 4 GPUs",
                "needs 4 GPUs",
                (("value", "tensor-parallel size"), (GPU, "its container has 2")),
            ),
        ),
        (
            gpu_pod(None, 2, command=["sglang", "serve", "--tp=1", "--pp=3", "--dp=3", "--nnodes=2"]),
            Said(
                "error",
                "3",
                "SGLang shards over 9 GPUs (pipeline 3 x data 3), 5 on each of 2 nodes, but its container has 2",
                "lower the product of the sizes to 4, or give its container 5 GPUs",
                "needs 5 GPUs",
                (("4", "data-parallel size"), (GPU, "its container has 2")),
            ),
        ),
        (
            group(f"bash multi-node-serving.sh leader; {SERVE} -tp 8 -pp 3", 2),
            Said(
                "error",
                "2",
                "vLLM shards over 24 GPUs (tensor 8 x pipeline 3), but its group has 16",
                "lower the product of the sizes to 16, or give its group 24 GPUs",
                "needs 24 GPUs",
                ((GPU, "its group has 16"),),
            ),
        ),
    ],
)
def test_the_whole_finding(given, expected):
    assert said(RULE, given) == [expected]


@pytest.mark.parametrize(
    "given",
    [
        shell(f'{SERVE} -tp "$TP"', env={"TP": "4"}),
        shell(f"{SERVE} -tp ${{TP:-1}}", env={"TP": "4"}),
        shell(f"HF_HOME=/cache nohup {SERVE} -tp 1 -tp 4 & wait"),
        shell(f"{SERVE} -tp 1 &\n{SERVE} -tp 4"),
        shell("vllm serve $MODEL --served-model-name $NAME -tp 4 --distributed-executor-backend mp"),
        shell(f"{SERVE} -tp 4 --nnodes 1"),
        shell(f"{SERVE} -tp 4 -dp 8 --data-parallel-rank 3"),
        shell(f"{SERVE} -tp 4 -pp $STAGES"),
        shell(f"{SERVE} -tp 4 --middleware first second"),
        gpu_pod(spec={"containers": [container(name="proxy"), container({GPU: 2}, command=[*SERVE.split(), "-tp=4"])]}),
        gpu_pod(
            spec={"containers": [container({GPU: 2}, command=[*SERVE.split(), "-tp=4"]), container({GPU: 2}, name="b")]}
        ),
    ],
)
def test_denies(given):
    assert [(finding.severity, finding.message) for finding in said(RULE, given)] == [("error", FOUR_ON_TWO)]


def test_local_data_parallel_ranks_count():
    [finding] = said(RULE, shell(f"{SERVE} -dp 16 --data-parallel-size-local 4"))
    assert finding.message == "vLLM shards over 4 GPUs (data 4), but its container has 2"


def test_ray_is_no_excuse_for_sglang():
    assert severities(RULE, shell("ray start --head; python -m sglang.launch_server --tp 4")) == ["error"]


@pytest.mark.parametrize(("length", "expected"), [(2**17, ["error"]), (2**17 + 1, [])])
def test_a_command_too_long_to_run_is_not_read(length, expected):
    assert severities(RULE, dstack_task(2, commands=[f"{SERVE} -tp 4 #".ljust(length, "x")])) == expected


def test_a_task_is_called_a_task():
    [finding] = said(RULE, dstack_task(2, commands=[f"{SERVE} -tp 4"]))
    assert finding.message == "vLLM shards over 4 GPUs (tensor 4), but its task has 2"


WRAPPED = "another program starts the server"
BRANCH = "the script may take another branch"
MORE = "more flags come from a variable or a file"
ENTRY_POINT = "the image's entry point gets these arguments first"
RAY = "Ray may bring in other nodes"


@pytest.mark.parametrize(
    ("given", "doubt"),
    [
        (shell(f'if [ -n "$BIG" ]; then {SERVE} -tp 4; fi'), BRANCH),
        (shell(f"test -f small || {SERVE} -tp 4"), BRANCH),
        (shell(f"cat > run.sh <<END\n{SERVE} -tp 4\nEND"), BRANCH),
        (shell(f"srun {SERVE} -tp 4"), WRAPPED),
        (shell(f"ssh big '{SERVE} -tp 4'"), WRAPPED),
        (gpu_pod(None, 2, command=["submit", f"{SERVE} -tp 4"]), WRAPPED),
        (shell(f"{SERVE} -tp 4 $EXTRA"), MORE),
        (shell(f'{SERVE} -tp 4 --enforce-eager "$@"'), MORE),
        (shell(f"{SERVE} -tp 4 --enable-lora $*"), MORE),
        (shell(f"{SERVE} -tp 4 --disable-log-stats $EXTRA"), MORE),
        (shell(f"{SERVE} -tp 4 --trust-remote-code $EXTRA last"), MORE),
        (gpu_pod(None, 2, args=["sh", "-c", f"{SERVE} -tp 4"]), ENTRY_POINT),
        (shell(f"{SERVE} -tp 4 --data-parallel-backend ray"), RAY),
        (shell(f"{SERVE} -tp 4 --data-parallel-backend $BACKEND"), RAY),
        (shell(f"{SERVE} -tp 4 --config serve.yaml"), MORE),
        (gpu_pod(None, 2, args=[*SERVE.split(), "-tp=4"]), ENTRY_POINT),
        (gpu_pod(None, 2, image="example.com/my-vllm:1", args=["--tensor-parallel-size=4"]), ENTRY_POINT),
        (shell(f"{SERVE} -tp 4 --distributed-executor-backend ray"), RAY),
        (shell(f"{SERVE} -tp 4 --worker_use_ray"), RAY),
        (shell(f"{SERVE} -tp 4 --distributed-executor-backend $BACKEND"), RAY),
        (shell(f"bash /scripts/join.sh; {SERVE} -tp 4"), RAY),
        (shell(f"{SERVE} -tp 4", env={"RAY_HEAD": "head"}), RAY),
        (
            shell(f"{SERVE} -tp 4", securityContext={"privileged": True}),
            "a privileged container also sees GPUs that it did not ask for",
        ),
        (
            shell(f"{SERVE} -tp 4", env={"NVIDIA_VISIBLE_DEVICES": "all"}),
            "NVIDIA_VISIBLE_DEVICES may show it GPUs that it did not ask for",
        ),
    ],
)
def test_doubt_only_warns(given, doubt):
    assert [(finding.severity, finding.message) for finding in said(RULE, given)] == [
        ("warning", f"{FOUR_ON_TWO}; {doubt}")
    ]


@pytest.mark.parametrize("given", [shell(f"{SERVE} -tp 8 --nnodes 2 $EXTRA"), group(f"{SERVE} -tp 32 $EXTRA", 2)])
def test_doubt_only_warns_about_several_nodes_too(given):
    [finding] = said(RULE, given)
    assert (finding.severity, finding.message.rpartition("; ")[2]) == ("warning", MORE)


UNSEEN = "vLLM may run on several nodes, whose GPUs are not in sight"
JOINS = "vLLM joins a Ray cluster whose GPUs are not in sight"
NO_SIZE = "the tensor-parallel size is not known"


@pytest.mark.parametrize(
    ("given", "reason"),
    [
        (shell(f"{SERVE} -tp $TP"), NO_SIZE),
        (shell(f"TP=2; {SERVE} -tp $TP", env={"TP": "4"}), NO_SIZE),
        (shell(f"{SERVE} -tp $(nvidia-smi -L | wc -l)"), NO_SIZE),
        (shell(f"{SERVE} -tp {'9' * 5000}"), NO_SIZE),
        (gpu_pod(None, 2, command=[*SERVE.split(), "-tp", "$TP"], env={"TP": "4"}), NO_SIZE),
        (shell(f"{SERVE} -tp 4", "${GPUS}"), "the number of GPUs is not known"),
        (shell(f"ray start --head; {SERVE} -tp 4"), UNSEEN),
        (shell(f"./ray_init.sh leader; {SERVE} -tp 4"), UNSEEN),
        (shell(f"ray start --head; ray job list; {SERVE} -tp 4"), UNSEEN),
        (shell(f"{SERVE} -tp 4", env={"TPU_MULTIHOST_BACKEND": "ray"}), UNSEEN),
        (shell(f"{SERVE} -tp {'9' * 10}"), NO_SIZE),
        (shell(f"{SERVE} -tp 4 --nnodes $NODES"), UNSEEN),
        (group(f"{SERVE} -tp 16", "${SIZE}"), UNSEEN),
        (shell(f"ray start \\\n --address=head:6379; {SERVE} -tp 4"), JOINS),
        (shell(f"{SERVE} -tp 4", env={"RAY_ADDRESS": "head:6379"}), JOINS),
        (dstack_task("1..", commands=[f"{SERVE} -tp 4"]), "the task may get more GPUs than its minimum"),
    ],
)
def test_unchecked(given, reason):
    assert (severities(RULE, given), undecided(RULE, given)) == ([], [(reason, None)])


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
    assert said(RULE, given) == undecided(RULE, given) == []


@given(st.lists(st.sampled_from([*"'\"\\$(){};#\n ", "vllm serve ", "-tp ", "--", "=", "٣", "2"]), max_size=25))
def test_broken_shell_never_needs_more_than_it_names(pieces):
    script = " ".join(pieces)
    assert said(RULE, shell(script, 2)) == []
