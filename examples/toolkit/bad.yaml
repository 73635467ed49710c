# Two mistakes: the node count is per slice, and no GKE 1.33 release can run tpu7x.
blueprint_name: training

vars:
  project_id: my-project
  deployment_name: training
  region: us-central1
  zone: us-central1-c
  machine_type: tpu7x-standard-4t
  tpu_topology: 2x2x4
  num_slices: 2
  static_node_count: 8

deployment_groups:
- group: primary
  modules:
  - id: network
    source: modules/network/vpc

  - id: cluster
    source: modules/scheduler/gke-cluster
    use: [network]
    settings:
      version_prefix: "1.33."
      release_channel: REGULAR

  - id: policy
    source: modules/compute/resource-policy
    settings:
      name: training-slice
      workload_policy:
        type: HIGH_THROUGHPUT
        accelerator_topology: $(vars.tpu_topology)

  - id: pool
    source: modules/compute/gke-node-pool
    use: [cluster, policy]
    settings:
      disk_type: hyperdisk-balanced
      zones: [$(vars.zone)]
