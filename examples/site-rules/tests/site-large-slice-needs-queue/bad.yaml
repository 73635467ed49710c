apiVersion: batch/v1
kind: Job
metadata:
  name: pretrain
spec:
  completionMode: Indexed
  parallelism: 32
  completions: 32
  template:
    spec:
      subdomain: pretrain
      restartPolicy: Never
      nodeSelector:
        cloud.google.com/gke-tpu-accelerator: tpu-v6e-slice
        cloud.google.com/gke-tpu-topology: 8x16
      containers:
      - name: main
        image: registry.example.com/pretrain:1.0
        resources:
          limits:
            google.com/tpu: 4
