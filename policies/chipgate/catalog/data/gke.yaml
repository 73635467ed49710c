# The GKE versions that features need. The fields are those of GkeFeature and Floor.
ml-diagnostics:
  title: managed ML Diagnostics
  gke:
    since: [1.35.0-gke.3065000]
  otherwise: install its components by hand
  source: https://docs.cloud.google.com/tpu/docs/ml-diagnostics/gke
flex-start:
  title: flex-start
  gke:
    since: [1.32.2-gke.1652000]
  on_hardware:
    tpu:
      since: [1.33.0-gke.1712000]
  not_on: [v3-device, v3, v4]
  source: https://docs.cloud.google.com/kubernetes-engine/docs/concepts/dws
autoscaling:
  title: autoscaling
  on_hardware:
    v5p:
      since: [1.28.7-gke.1020000, 1.29.2-gke.1035000]
  otherwise: give the pool a fixed size
  source: https://docs.cloud.google.com/kubernetes-engine/docs/concepts/plan-tpus
queued-provisioning:  # older than flex-start, whose floor applies where both are on
  title: queued provisioning
  gke:
    autoprovisioning: [1.29.2-gke.1553000]
  source: https://docs.cloud.google.com/kubernetes-engine/docs/how-to/provisioningrequest
super-slicing:
  title: dynamic super-slicing
  gke:
    since: [1.35.2-gke.1842000]
  source: https://docs.cloud.google.com/kubernetes-engine/docs/concepts/dynamic-slicing
dynamic-sub-slicing:
  title: dynamic sub-slicing
  gke:
    since: [1.36.0-gke.3712000]
  source: https://docs.cloud.google.com/kubernetes-engine/docs/concepts/dynamic-slicing
sub-slicing:  # the static kind, which has no floor of its own
  title: sub-slicing
  source: AI-Hypercomputer/xpk, src/xpk/commands/cluster.py
slice-controller:  # the figure that the module enforces
  title: the slice controller
  gke:
    since: [1.35.0-gke.274500]
  source: GoogleCloudPlatform/cluster-toolkit, modules/scheduler/gke-cluster/main.tf
multislice:
  title: Multislice
  gke:
    since: [1.27.4-gke.900]
    autopilot: [1.29.2-gke.1521000]
  source: https://docs.cloud.google.com/kubernetes-engine/docs/how-to/tpu-multislice
tpu-containers:
  title: a pod with several TPU containers
  gke:
    since: [1.34.1-gke.1100000]
  otherwise: give all the chips to one container
  source: https://docs.cloud.google.com/kubernetes-engine/docs/how-to/tpus
dranet:
  title: DRANET
  gke:
    since: [1.34.1-gke.1829001]
    autopilot: [1.35.2-gke.1842000]
  source: https://docs.cloud.google.com/kubernetes-engine/docs/how-to/allocate-network-resources-dra
gpudirect:
  title: GPUDirect
  on_hardware:
    a3-highgpu-8g:  # TCPX
      since: ["1.27", 1.34.5-gke.1153000, 1.35.2-gke.1485000]
    a3-megagpu-8g:  # TCPXO
      since: ["1.28", 1.30.4-gke.1129000, 1.31.1-gke.2008000, 1.32.2-gke.1489001]
    a3-ultragpu-8g:  # RDMA
      since: [1.31.4-gke.1183000]
      source: https://docs.cloud.google.com/ai-hypercomputer/docs/create/gke-create-a4-a3-ultra
    a4-highgpu-8g:
      since: [1.32.2-gke.1475000]
      source: https://docs.cloud.google.com/ai-hypercomputer/docs/create/gke-create-a4-a3-ultra
  source: https://docs.cloud.google.com/kubernetes-engine/docs/how-to/gpu-bandwidth-gpudirect-tcpx
gke-sandbox:
  title: GKE Sandbox with GPUs
  on_hardware:
    gpu:
      since: [1.29.2-gke.1108000]
  source: https://docs.cloud.google.com/kubernetes-engine/docs/how-to/gpus
ubuntu:
  title: the Ubuntu node image
  on_hardware:
    a4-highgpu-8g:
      since: [1.32.7-gke.1067000, 1.33.3-gke.1247000]
  otherwise: use Container-Optimized OS
  source: https://docs.cloud.google.com/kubernetes-engine/docs/how-to/gpus
default-gpu-driver:
  title: installing a GPU driver by default
  gke:
    since: [1.30.1-gke.1156000]
  source: https://cloud.google.com/sdk/gcloud/reference/container/node-pools/create
