# A 32-chip slice has eight hosts, and each gets one pod.
apiVersion: batch/v1
kind: Job
metadata:
  name: pretrain
spec:
  completionMode: Indexed
  parallelism: 8
  completions: 8
  template:
    spec:
      subdomain: pretrain  # the name of a headless Service
      restartPolicy: Never
      nodeSelector:
        cloud.google.com/gke-tpu-accelerator: tpu-v6e-slice
        cloud.google.com/gke-tpu-topology: 4x8
      containers:
      - name: main
        image: registry.example.com/pretrain:1.0
        resources:
          limits:
            google.com/tpu: 4
