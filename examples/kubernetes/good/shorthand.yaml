# The webhook, or `chipgate fix`, derives the selectors, the chips and the pod counts from the annotation.
apiVersion: jobset.x-k8s.io/v1alpha2
kind: JobSet
metadata:
  name: finetune
spec:
  replicatedJobs:
  - name: workers
    template:
      metadata:
        annotations:
          chipgate/tpu: v6e-32
      spec:
        template:
          spec:
            restartPolicy: Never
            containers:
            - name: main
              image: registry.example.com/finetune:1.0
