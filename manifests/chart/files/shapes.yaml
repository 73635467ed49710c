# The resources that the webhook is registered for, with one webhook entry per shape of object.
# `templates` is CEL for a list of the shape's pod templates, and of whatever else may carry the shorthand.
# A shape without it is always sent.
- name: pods
  resources:
    "": [pods]
  templates: "[object]"
- name: workloads
  resources:
    apps: [deployments, statefulsets, daemonsets, replicasets]
    batch: [jobs]
  templates: "[object, ?object.?spec.?template]"
- name: cronjobs
  resources:
    batch: [cronjobs]
  templates: "[?object.?spec.?jobTemplate, ?object.?spec.?jobTemplate.?spec.?template]"
- name: jobsets
  resources:
    jobset.x-k8s.io: [jobsets]
  templates: |-
    object.?spec.?replicatedJobs.orValue([]).map(job, job.?template.orValue({})) +
    object.?spec.?replicatedJobs.orValue([]).map(job, job.?template.?spec.?template.orValue({}))
- name: leaderworkersets
  resources:
    leaderworkerset.x-k8s.io: [leaderworkersets]
  templates: "[?object.?spec.?leaderWorkerTemplate.?leaderTemplate, ?object.?spec.?leaderWorkerTemplate.?workerTemplate]"
- name: ray
  resources:
    ray.io: [rayclusters, rayjobs, rayservices]
  templates: |-
    [object.?spec.?rayClusterSpec.or(object.?spec.?rayClusterConfig).or(object.?spec)].map(cluster,
      ([?cluster.?headGroupSpec] + cluster.?workerGroupSpecs.orValue([])).map(group, group.?template.orValue({})))[0]
- name: kubeflow
  resources:
    kubeflow.org: [pytorchjobs, tfjobs, jaxjobs, mpijobs]
  templates: |-
    [object.?spec.?pytorchReplicaSpecs.or(object.?spec.?tfReplicaSpecs).or(object.?spec.?jaxReplicaSpecs)
      .or(object.?spec.?mpiReplicaSpecs).orValue({})].map(roles, roles.map(role, roles[role].?template.orValue({})))[0]
- name: trainjobs
  resources:
    trainer.kubeflow.org: [trainjobs]
  templates: |-
    [dyn({'spec': {'containers': [{?'resources': object.?spec.?trainer.?resourcesPerNode}]}})] +
    object.?spec.?podTemplateOverrides.orValue([]).map(override, dyn(override)) +
    object.?spec.?podSpecOverrides.orValue([]).map(override, dyn({'spec': override})) +
    object.?spec.?runtimePatches.orValue([]).map(patch, dyn(
      patch.?trainingRuntimeSpec.?template.?spec.?replicatedJobs.orValue([])
        .filter(job, job.?name.orValue('') == 'node')[?0].?template.?spec.?template.orValue({})))
- name: hardware
  resources:
    cloud.google.com: [computeclasses]
    pathways-job.pathways.domain: [pathwaysjobs]
    resource.nvidia.com: [computedomains]
