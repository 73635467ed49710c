"""The labels and annotations that readers, rules and cluster facts all speak of."""

TPU_ACCELERATOR = "cloud.google.com/gke-tpu-accelerator"
TPU_TOPOLOGY = "cloud.google.com/gke-tpu-topology"
SLICE_TOPOLOGY = "cloud.google.com/gke-tpu-slice-topology"
GPU_ACCELERATOR = "cloud.google.com/gke-accelerator"
GPU_PARTITION = "cloud.google.com/gke-gpu-partition-size"
GPU_SHARING = "cloud.google.com/gke-gpu-sharing-strategy"
GPU_CLIENTS = "cloud.google.com/gke-max-shared-clients-per-gpu"
DRIVER_CHOICE = "cloud.google.com/gke-gpu-driver-version"
NODE_POOL = "cloud.google.com/gke-nodepool"
COMPUTE_CLASS = "cloud.google.com/compute-class"
DRANET = "cloud.google.com/gke-networking-dra-driver"
NETWORK_INTERFACES = "networking.gke.io/interfaces"
KUEUE_TOPOLOGY = "kueue.x-k8s.io/podset-required-topology"
# Nodes get and lose the labels that start like this while slices are formed from them.
SLICE_PREFIXES = ("cloud.google.com/gke-tpu-slice", "cloud.google.com/gke-tpu-partition-")
INSTANCE_TYPES = ("node.kubernetes.io/instance-type", "beta.kubernetes.io/instance-type")

# The field of `Hardware` that each label sets.
HARDWARE_FIELDS = {
    **dict.fromkeys(INSTANCE_TYPES, "machine_type"),
    TPU_ACCELERATOR: "tpu",
    TPU_TOPOLOGY: "topology",
    GPU_ACCELERATOR: "gpu",
    "cloud.google.com/gke-accelerator-count": "gpus_per_machine",
    GPU_PARTITION: "partition",
    GPU_SHARING: "sharing",
    GPU_CLIENTS: "clients_per_gpu",
    DRIVER_CHOICE: "driver_choice",
    "nvidia.com/gpu.product": "gpu_product",
    "nvidia.com/cuda.driver-version.full": "driver",
    "nvidia.com/cuda.driver-version.major": "driver",
    "nvidia.com/cuda.driver.major": "driver",
}
