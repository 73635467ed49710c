# Valid by itself, but the cluster has no 4x4 slice and the queue has only 8 chips:
# chipgate check --cluster cluster.yaml bad.yaml
apiVersion: jobset.x-k8s.io/v1alpha2
kind: JobSet
metadata:
  name: train
  labels:
    kueue.x-k8s.io/queue-name: training
spec:
  replicatedJobs:
  - name: workers
    replicas: 1
    template:
      spec:
        parallelism: 4
        completions: 4
        completionMode: Indexed
        template:
          spec:
            restartPolicy: Never
            subdomain: train
            nodeSelector:
              cloud.google.com/gke-tpu-accelerator: tpu-v6e-slice
              cloud.google.com/gke-tpu-topology: 4x4
            containers:
            - name: main
              image: registry.example.com/train:1.0
              resources:
                limits:
                  google.com/tpu: 4
