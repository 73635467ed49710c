image:
  # No image is published. Build the Dockerfile and push it to a registry of yours.
  repository: chipgate
  tag: "" # the chart's appVersion
  pullPolicy: IfNotPresent
  pullSecrets: [] # names of Secrets

# The policy file, chipgate.yaml. Running servers reload it.
policy:
  admission:
    mode: enforce

# Files for the policy's `plugins`, by name: `site_rules.py` here is `plugins/site_rules.py` there.
plugins: {}

# Read the GKE version, nodes, ComputeClasses and Kueue's objects from the API. If false, those rights are not granted.
discoverCluster: true

webhook:
  # What happens to an accelerator job while no replica answers: Ignore admits it, Fail refuses it.
  failurePolicy: Ignore
  timeoutSeconds: 5
  # The release's own namespace is always left out too.
  excludedNamespaces:
    - kube-system
    - kube-public
    - kube-node-lease
    - gke-managed-system
    - gke-gmp-system
    - gmp-system

certificates:
  # selfManaged: the servers keep a CA and a certificate in one Secret, and keep caBundle right.
  # certManager: cert-manager issues the certificate and injects caBundle.
  # secret: you supply both.
  source: selfManaged
  selfManaged:
    lifetimeSeconds: 7776000 # 90 days
  certManager:
    issuerRef: {} # if empty, the chart makes a CA of its own
  secret:
    name: "" # holds tls.crt and tls.key for <service>.<namespace>.svc
    caBundle: "" # the issuing CA, as PEM

# The control plane of a private GKE cluster reaches only ports 443 and 10250 of a pod.
port: 10250
# How long a stopping replica goes on serving while the Service forgets it.
shutdownDelaySeconds: 10

replicas: 2
autoscaling:
  enabled: false
  maxReplicas: 8 # `replicas` is the minimum
  targetCPUUtilizationPercentage: 70
resources:
  requests: {cpu: 250m, memory: 192Mi}
  limits: {cpu: "1", memory: 512Mi}
priorityClassName: ""
nodeSelector: {}
tolerations: []
affinity: {}
podAnnotations: {}

otel:
  endpoint: "" # an OTLP/HTTP receiver for traces and metrics, such as http://collector.monitoring:4318
env: [] # more variables for the server, such as other OTEL_* settings

# Both need the Prometheus operator. Without it, load files/alerts.yaml as a rule file.
monitoring:
  serviceMonitor: false
  prometheusRule: false
  labels: {}

# A read-only ClusterRole for `chipgate audit`. It is bound to nobody.
auditRole: false

# For install.yaml. With Helm, pass --create-namespace instead.
createNamespace: false
