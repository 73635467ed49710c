"""Builders of Kubernetes objects. Extra keywords go into the spec."""

TPU = "google.com/tpu"
GPU = "nvidia.com/gpu"
TPU_ACCELERATOR = "cloud.google.com/gke-tpu-accelerator"
TPU_TOPOLOGY = "cloud.google.com/gke-tpu-topology"
GPU_ACCELERATOR = "cloud.google.com/gke-accelerator"
INSTANCE_TYPE = "node.kubernetes.io/instance-type"
IMAGE = "registry.example.com/train:1.0"


def container(limits=None, requests=None, image=IMAGE, name="main", **fields):
    resources = {key: value for key, value in (("limits", limits), ("requests", requests)) if value}
    return {"name": name, "image": image, **({"resources": resources} if resources else {}), **fields}


def pod_spec(selector=None, limits=None, requests=None, image=IMAGE, command=None, **spec):
    main = container(limits, requests, image, **({"command": command} if command else {}))
    return {**({"nodeSelector": selector} if selector else {}), "containers": [main], **spec}


def tpu_spec(accelerator="tpu-v6e-slice", topology="2x2", chips=4, **spec):
    return pod_spec({TPU_ACCELERATOR: accelerator, TPU_TOPOLOGY: topology}, {TPU: chips}, **spec)


def gpu_spec(accelerator="nvidia-l4", gpus=1, **spec):
    return pod_spec({GPU_ACCELERATOR: accelerator}, {GPU: gpus}, **spec)


def affinity(*terms):
    """Required node affinity; each term maps labels to the values allowed."""
    listed = [
        {"matchExpressions": [{"key": key, "operator": "In", "values": values} for key, values in term.items()]}
        for term in terms
    ]
    return {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": listed}}}


def obj(api_version, kind, spec, name="train", **metadata):
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name, **metadata}, "spec": spec}


def pod(spec, name="train", **metadata):
    return obj("v1", "Pod", spec, name, **metadata)


def job_spec(spec, pods=None, **fields):
    counts = {"parallelism": pods, "completions": pods, "completionMode": "Indexed"} if pods else {}
    defaults = {"restartPolicy": "Never", **({"subdomain": "train"} if pods else {})}
    return {**counts, "template": {"spec": defaults | spec}, **fields}


def job(spec, pods=None, name="train", metadata=None, **fields):
    """With `pods`, an Indexed Job of that many with a subdomain."""
    return obj("batch/v1", "Job", job_spec(spec, pods, **fields), name, **(metadata or {}))


def jobset(spec, pods=None, slices=1, name="train", metadata=None, **fields):
    replicated = {"name": "workers", "replicas": slices, "template": {"spec": job_spec(spec, pods, **fields)}}
    return obj("jobset.x-k8s.io/v1alpha2", "JobSet", {"replicatedJobs": [replicated]}, name, **(metadata or {}))


def deployment(spec, replicas=1, name="train", kind="Deployment", metadata=None):
    labels = {"app": name}
    template = {"metadata": {"labels": labels}, "spec": spec}
    body = {"replicas": replicas, "selector": {"matchLabels": labels}, "template": template}
    return obj("apps/v1", kind, body, name, **(metadata or {}))
