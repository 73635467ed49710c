# Two tpu7x slices of 16 chips. The node count is left out, so it follows from the topology.
blueprint_name: training

vars:
  project_id: my-project
  deployment_name: training
  region: us-central1
  zone: us-central1-c
  machine_type: tpu7x-standard-4t
  tpu_topology: 2x2x4
  num_slices: 2

deployment_groups:
- group: primary
  modules:
  - id: network
    source: modules/network/vpc

  - id: cluster
    source: modules/scheduler/gke-cluster
    use: [network]
    settings:
      version_prefix: "1.35."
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
