---
# Source: chipgate/templates/namespace.yaml
# install.yaml is rendered from the chart. Edit the chart, then run:
#   helm template chipgate manifests/chart --namespace chipgate --set createNamespace=true > manifests/install.yaml
apiVersion: v1
kind: Namespace
metadata:
  name: "chipgate"
  labels:
    pod-security.kubernetes.io/enforce: restricted

---
# Source: chipgate/templates/scaling.yaml
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  namespace: "chipgate"
  name: chipgate
  labels:
    app.kubernetes.io/name: chipgate
    app.kubernetes.io/instance: "chipgate"
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: chipgate
      app.kubernetes.io/instance: "chipgate"

---
# Source: chipgate/templates/rbac.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  namespace: "chipgate"
  name: chipgate
  labels:
    app.kubernetes.io/name: chipgate
    app.kubernetes.io/instance: "chipgate"
---
# Source: chipgate/templates/config.yaml
apiVersion: v1
kind: ConfigMap
metadata:
  namespace: "chipgate"
  name: chipgate-policy
  labels:
    app.kubernetes.io/name: chipgate
    app.kubernetes.io/instance: "chipgate"
data:
  chipgate.yaml: |
    admission:
      mode: enforce

---
# Source: chipgate/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: chipgate
  labels:
    app.kubernetes.io/name: chipgate
    app.kubernetes.io/instance: "chipgate"
rules:
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    resourceNames: [chipgate]
    verbs: [get, patch]
  - apiGroups: [""]
    resources: [nodes]
    verbs: ["list","watch"]
  - apiGroups: [cloud.google.com]
    resources: [computeclasses]
    verbs: ["list","watch"]
  - apiGroups: [kueue.x-k8s.io]
    resources: [resourceflavors, clusterqueues, localqueues, cohorts]
    verbs: ["list","watch"]
---
# Source: chipgate/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: chipgate
  labels:
    app.kubernetes.io/name: chipgate
    app.kubernetes.io/instance: "chipgate"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: chipgate
subjects:
  - kind: ServiceAccount
    name: chipgate
    namespace: "chipgate"

---
# Source: chipgate/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  namespace: "chipgate"
  name: chipgate
  labels:
    app.kubernetes.io/name: chipgate
    app.kubernetes.io/instance: "chipgate"
rules:
  - apiGroups: [""]
    resources: [secrets]
    verbs: [create] # RBAC cannot limit a create by name
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [chipgate-tls]
    verbs: [get, update]
---
# Source: chipgate/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  namespace: "chipgate"
  name: chipgate
  labels:
    app.kubernetes.io/name: chipgate
    app.kubernetes.io/instance: "chipgate"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: chipgate
subjects:
  - kind: ServiceAccount
    name: chipgate
    namespace: "chipgate"
---
# Source: chipgate/templates/service.yaml
apiVersion: v1
kind: Service
metadata:
  namespace: "chipgate"
  name: chipgate
  labels:
    app.kubernetes.io/name: chipgate
    app.kubernetes.io/instance: "chipgate"
spec:
  selector:
    app.kubernetes.io/name: chipgate
    app.kubernetes.io/instance: "chipgate"
  ports:
    - name: https
      port: 443
      targetPort: https

---
# Source: chipgate/templates/deployment.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  namespace: "chipgate"
  name: chipgate
  labels:
    app.kubernetes.io/name: chipgate
    app.kubernetes.io/instance: "chipgate"
spec:
  replicas: 2
  strategy:
    rollingUpdate:
      maxUnavailable: 0
      maxSurge: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: chipgate
      app.kubernetes.io/instance: "chipgate"
  template:
    metadata:
      labels:
        app.kubernetes.io/name: chipgate
        app.kubernetes.io/instance: "chipgate"
    spec:
      serviceAccountName: chipgate
      automountServiceAccountToken: true
      enableServiceLinks: false
      terminationGracePeriodSeconds: 30 # the delay, then draining and the last export
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: chipgate
              app.kubernetes.io/instance: "chipgate"
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: chipgate
              app.kubernetes.io/instance: "chipgate"
      containers:
        - name: chipgate
          image: "chipgate:0.1.0"
          imagePullPolicy: IfNotPresent
          args:
            - serve
            - "--host=::" # IPv4 too
            - --port=10250
            - --config=/etc/chipgate/chipgate.yaml
            - --shutdown-delay=10
            - --self-managed-certs=chipgate-tls
            - --service=chipgate
            - --namespace=chipgate
            - --webhook-config=chipgate
            - --cert-lifetime=7776000
            - --discover-cluster
          ports:
            - name: https
              containerPort: 10250
          startupProbe:
            httpGet: {scheme: HTTPS, port: https, path: /healthz}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {scheme: HTTPS, port: https, path: /healthz}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {scheme: HTTPS, port: https, path: /readyz}
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            limits:
              cpu: "1"
              memory: 512Mi
            requests:
              cpu: 250m
              memory: 192Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: policy, mountPath: /etc/chipgate, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: policy
          projected:
            sources:
              - configMap:
                  name: chipgate-policy
        - name: tmp
          emptyDir: {medium: Memory, sizeLimit: 16Mi} # keeps a self-managed key off the node's disk

---
# Source: chipgate/templates/registrations.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: chipgate
  labels:
    app.kubernetes.io/name: chipgate
    app.kubernetes.io/instance: "chipgate"
webhooks:
  - name: pods.mutate.chipgate.internal
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Ignore
    timeoutSeconds: 5
    reinvocationPolicy: IfNeeded
    clientConfig:
      service:
        name: chipgate
        namespace: "chipgate"
        path: /mutate
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values: ["kube-system","kube-public","kube-node-lease","gke-managed-system","gke-gmp-system","gmp-system","chipgate"]
    rules:
      - apiGroups: [""]
        apiVersions: ["*"]
        resources: [pods]
        operations: [CREATE]
    matchConditions:
      - name: uses-accelerators
        expression: |-
          ([object]).exists(t,
            t.?metadata.?annotations[?'chipgate/tpu'].hasValue() ||
            t.?spec.?resourceClaims[?0].hasValue() ||
            [?t.?spec.?containers, ?t.?spec.?initContainers].exists(containers, containers.exists(c,
              c.?resources.?claims[?0].hasValue() ||
              [?c.?resources.?limits, ?c.?resources.?requests].exists(amounts, amounts.exists(name,
                name == 'google.com/tpu' || name.startsWith('nvidia.com/'))))) ||
            t.?spec.?nodeSelector.orValue({}).exists(key,
              key.matches('^(cloud[.]google[.]com/(gke-tpu-|gke-accelerator|gke-gpu-|compute-class)|nvidia[.]com/)') ||
              key in ['node.kubernetes.io/instance-type', 'beta.kubernetes.io/instance-type'] &&
                [t.spec.nodeSelector[key]].exists(machine, machine.matches('^([ag][0-9]|ct[0-9]|tpu)'))) ||
            t.?spec.?affinity.?nodeAffinity.?requiredDuringSchedulingIgnoredDuringExecution.?nodeSelectorTerms.orValue([])
              .exists(term, term.?matchExpressions.orValue([]).exists(e,
                e.?key.orValue('').matches('^(cloud[.]google[.]com/(gke-tpu-|gke-accelerator|gke-gpu-|compute-class)|nvidia[.]com/)') ||
                e.?key.orValue('') in ['node.kubernetes.io/instance-type', 'beta.kubernetes.io/instance-type'] &&
                  e.?values.orValue([]).exists(machine, machine.matches('^([ag][0-9]|ct[0-9]|tpu)')))))
  - name: workloads.mutate.chipgate.internal
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Ignore
    timeoutSeconds: 5
    reinvocationPolicy: IfNeeded
    clientConfig:
      service:
        name: chipgate
        namespace: "chipgate"
        path: /mutate
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values: ["kube-system","kube-public","kube-node-lease","gke-managed-system","gke-gmp-system","gmp-system","chipgate"]
    rules:
      - apiGroups: ["apps"]
        apiVersions: ["*"]
        resources: [deployments, statefulsets, daemonsets, replicasets]
        operations: [CREATE]
      - apiGroups: ["batch"]
        apiVersions: ["*"]
        resources: [jobs]
        operations: [CREATE]
    matchConditions:
      - name: uses-accelerators
        expression: |-
          ([object, ?object.?spec.?template]).exists(t,
            t.?metadata.?annotations[?'chipgate/tpu'].hasValue() ||
            t.?spec.?resourceClaims[?0].hasValue() ||
            [?t.?spec.?containers, ?t.?spec.?initContainers].exists(containers, containers.exists(c,
              c.?resources.?claims[?0].hasValue() ||
              [?c.?resources.?limits, ?c.?resources.?requests].exists(amounts, amounts.exists(name,
                name == 'google.com/tpu' || name.startsWith('nvidia.com/'))))) ||
            t.?spec.?nodeSelector.orValue({}).exists(key,
              key.matches('^(cloud[.]google[.]com/(gke-tpu-|gke-accelerator|gke-gpu-|compute-class)|nvidia[.]com/)') ||
              key in ['node.kubernetes.io/instance-type', 'beta.kubernetes.io/instance-type'] &&
                [t.spec.nodeSelector[key]].exists(machine, machine.matches('^([ag][0-9]|ct[0-9]|tpu)'))) ||
            t.?spec.?affinity.?nodeAffinity.?requiredDuringSchedulingIgnoredDuringExecution.?nodeSelectorTerms.orValue([])
              .exists(term, term.?matchExpressions.orValue([]).exists(e,
                e.?key.orValue('').matches('^(cloud[.]google[.]com/(gke-tpu-|gke-accelerator|gke-gpu-|compute-class)|nvidia[.]com/)') ||
                e.?key.orValue('') in ['node.kubernetes.io/instance-type', 'beta.kubernetes.io/instance-type'] &&
                  e.?values.orValue([]).exists(machine, machine.matches('^([ag][0-9]|ct[0-9]|tpu)')))))
  - name: cronjobs.mutate.chipgate.internal
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Ignore
    timeoutSeconds: 5
    reinvocationPolicy: IfNeeded
    clientConfig:
      service:
        name: chipgate
        namespace: "chipgate"
        path: /mutate
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values: ["kube-system","kube-public","kube-node-lease","gke-managed-system","gke-gmp-system","gmp-system","chipgate"]
    rules:
      - apiGroups: ["batch"]
        apiVersions: ["*"]
        resources: [cronjobs]
        operations: [CREATE]
    matchConditions:
      - name: uses-accelerators
        expression: |-
          ([?object.?spec.?jobTemplate, ?object.?spec.?jobTemplate.?spec.?template]).exists(t,
            t.?metadata.?annotations[?'chipgate/tpu'].hasValue() ||
            t.?spec.?resourceClaims[?0].hasValue() ||
            [?t.?spec.?containers, ?t.?spec.?initContainers].exists(containers, containers.exists(c,
              c.?resources.?claims[?0].hasValue() ||
              [?c.?resources.?limits, ?c.?resources.?requests].exists(amounts, amounts.exists(name,
                name == 'google.com/tpu' || name.startsWith('nvidia.com/'))))) ||
            t.?spec.?nodeSelector.orValue({}).exists(key,
              key.matches('^(cloud[.]google[.]com/(gke-tpu-|gke-accelerator|gke-gpu-|compute-class)|nvidia[.]com/)') ||
              key in ['node.kubernetes.io/instance-type', 'beta.kubernetes.io/instance-type'] &&
                [t.spec.nodeSelector[key]].exists(machine, machine.matches('^([ag][0-9]|ct[0-9]|tpu)'))) ||
            t.?spec.?affinity.?nodeAffinity.?requiredDuringSchedulingIgnoredDuringExecution.?nodeSelectorTerms.orValue([])
              .exists(term, term.?matchExpressions.orValue([]).exists(e,
                e.?key.orValue('').matches('^(cloud[.]google[.]com/(gke-tpu-|gke-accelerator|gke-gpu-|compute-class)|nvidia[.]com/)') ||
                e.?key.orValue('') in ['node.kubernetes.io/instance-type', 'beta.kubernetes.io/instance-type'] &&
                  e.?values.orValue([]).exists(machine, machine.matches('^([ag][0-9]|ct[0-9]|tpu)')))))
  - name: jobsets.mutate.chipgate.internal
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Ignore
    timeoutSeconds: 5
    reinvocationPolicy: IfNeeded
    clientConfig:
      service:
        name: chipgate
        namespace: "chipgate"
        path: /mutate
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values: ["kube-system","kube-public","kube-node-lease","gke-managed-system","gke-gmp-system","gmp-system","chipgate"]
    rules:
      - apiGroups: ["jobset.x-k8s.io"]
        apiVersions: ["*"]
        resources: [jobsets]
        operations: [CREATE]
    matchConditions:
      - name: uses-accelerators
        expression: |-
          (object.?spec.?replicatedJobs.orValue([]).map(job, job.?template.orValue({})) +
          object.?spec.?replicatedJobs.orValue([]).map(job, job.?template.?spec.?template.orValue({}))).exists(t,
            t.?metadata.?annotations[?'chipgate/tpu'].hasValue() ||
            t.?spec.?resourceClaims[?0].hasValue() ||
            [?t.?spec.?containers, ?t.?spec.?initContainers].exists(containers, containers.exists(c,
              c.?resources.?claims[?0].hasValue() ||
              [?c.?resources.?limits, ?c.?resources.?requests].exists(amounts, amounts.exists(name,
                name == 'google.com/tpu' || name.startsWith('nvidia.com/'))))) ||
            t.?spec.?nodeSelector.orValue({}).exists(key,
              key.matches('^(cloud[.]google[.]com/(gke-tpu-|gke-accelerator|gke-gpu-|compute-class)|nvidia[.]com/)') ||
              key in ['node.kubernetes.io/instance-type', 'beta.kubernetes.io/instance-type'] &&
                [t.spec.nodeSelector[key]].exists(machine, machine.matches('^([ag][0-9]|ct[0-9]|tpu)'))) ||
            t.?spec.?affinity.?nodeAffinity.?requiredDuringSchedulingIgnoredDuringExecution.?nodeSelectorTerms.orValue([])
              .exists(term, term.?matchExpressions.orValue([]).exists(e,
                e.?key.orValue('').matches('^(cloud[.]google[.]com/(gke-tpu-|gke-accelerator|gke-gpu-|compute-class)|nvidia[.]com/)') ||
                e.?key.orValue('') in ['node.kubernetes.io/instance-type', 'beta.kubernetes.io/instance-type'] &&
                  e.?values.orValue([]).exists(machine, machine.matches('^([ag][0-9]|ct[0-9]|tpu)')))))
  - name: leaderworkersets.mutate.chipgate.internal
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Ignore
    timeoutSeconds: 5
    reinvocationPolicy: IfNeeded
    clientConfig:
      service:
        name: chipgate
        namespace: "chipgate"
        path: /mutate
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values: ["kube-system","kube-public","kube-node-lease","gke-managed-system","gke-gmp-system","gmp-system","chipgate"]
    rules:
      - apiGroups: ["leaderworkerset.x-k8s.io"]
        apiVersions: ["*"]
        resources: [leaderworkersets]
        operations: [CREATE]
    matchConditions:
      - name: uses-accelerators
        expression: |-
          ([?object.?spec.?leaderWorkerTemplate.?leaderTemplate, ?object.?spec.?leaderWorkerTemplate.?workerTemplate]).exists(t,
            t.?metadata.?annotations[?'chipgate/tpu'].hasValue() ||
            t.?spec.?resourceClaims[?0].hasValue() ||
            [?t.?spec.?containers, ?t.?spec.?initContainers].exists(containers, containers.exists(c,
              c.?resources.?claims[?0].hasValue() ||
              [?c.?resources.?limits, ?c.?resources.?requests].exists(amounts, amounts.exists(name,
                name == 'google.com/tpu' || name.startsWith('nvidia.com/'))))) ||
            t.?spec.?nodeSelector.orValue({}).exists(key,
              key.matches('^(cloud[.]google[.]com/(gke-tpu-|gke-accelerator|gke-gpu-|compute-class)|nvidia[.]com/)') ||
              key in ['node.kubernetes.io/instance-type', 'beta.kubernetes.io/instance-type'] &&
                [t.spec.nodeSelector[key]].exists(machine, machine.matches('^([ag][0-9]|ct[0-9]|tpu)'))) ||
            t.?spec.?affinity.?nodeAffinity.?requiredDuringSchedulingIgnoredDuringExecution.?nodeSelectorTerms.orValue([])
              .exists(term, term.?matchExpressions.orValue([]).exists(e,
                e.?key.orValue('').matches('^(cloud[.]google[.]com/(gke-tpu-|gke-accelerator|gke-gpu-|compute-class)|nvidia[.]com/)') ||
                e.?key.orValue('') in ['node.kubernetes.io/instance-type', 'beta.kubernetes.io/instance-type'] &&
                  e.?values.orValue([]).exists(machine, machine.matches('^([ag][0-9]|ct[0-9]|tpu)')))))
  - name: ray.mutate.chipgate.internal
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Ignore
    timeoutSeconds: 5
    reinvocationPolicy: IfNeeded
    clientConfig:
      service:
        name: chipgate
        namespace: "chipgate"
        path: /mutate
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values: ["kube-system","kube-public","kube-node-lease","gke-managed-system","gke-gmp-system","gmp-system","chipgate"]
    rules:
      - apiGroups: ["ray.io"]
        apiVersions: ["*"]
        resources: [rayclusters, rayjobs, rayservices]
        operations: [CREATE]
    matchConditions:
      - name: uses-accelerators
        expression: |-
          ([object.?spec.?rayClusterSpec.or(object.?spec.?rayClusterConfig).or(object.?spec)].map(cluster,
            ([?cluster.?headGroupSpec] + cluster.?workerGroupSpecs.orValue([])).map(group, group.?template.orValue({})))[0]).exists(t,
            t.?metadata.?annotations[?'chipgate/tpu'].hasValue() ||
            t.?spec.?resourceClaims[?0].hasValue() ||
            [?t.?spec.?containers, ?t.?spec.?initContainers].exists(containers, containers.exists(c,
              c.?resources.?claims[?0].hasValue() ||
              [?c.?resources.?limits, ?c.?resources.?requests].exists(amounts, amounts.exists(name,
                name == 'google.com/tpu' || name.startsWith('nvidia.com/'))))) ||
            t.?spec.?nodeSelector.orValue({}).exists(key,
              key.matches('^(cloud[.]google[.]com/(gke-tpu-|gke-accelerator|gke-gpu-|compute-class)|nvidia[.]com/)') ||
              key in ['node.kubernetes.io/instance-type', 'beta.kubernetes.io/instance-type'] &&
                [t.spec.nodeSelector[key]].exists(machine, machine.matches('^([ag][0-9]|ct[0-9]|tpu)'))) ||
            t.?spec.?affinity.?nodeAffinity.?requiredDuringSchedulingIgnoredDuringExecution.?nodeSelectorTerms.orValue([])
              .exists(term, term.?matchExpressions.orValue([]).exists(e,
                e.?key.orValue('').matches('^(cloud[.]google[.]com/(gke-tpu-|gke-accelerator|gke-gpu-|compute-class)|nvidia[.]com/)') ||
                e.?key.orValue('') in ['node.kubernetes.io/instance-type', 'beta.kubernetes.io/instance-type'] &&
                  e.?values.orValue([]).exists(machine, machine.matches('^([ag][0-9]|ct[0-9]|tpu)')))))
  - name: kubeflow.mutate.chipgate.internal
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Ignore
    timeoutSeconds: 5
    reinvocationPolicy: IfNeeded
    clientConfig:
      service:
        name: chipgate
        namespace: "chipgate"
        path: /mutate
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values: ["kube-system","kube-public","kube-node-lease","gke-managed-system","gke-gmp-system","gmp-system","chipgate"]
    rules:
      - apiGroups: ["kubeflow.org"]
        apiVersions: ["*"]
        resources: [pytorchjobs, tfjobs, jaxjobs, mpijobs]
        operations: [CREATE]
    matchConditions:
      - name: uses-accelerators
        expression: |-
          ([object.?spec.?pytorchReplicaSpecs.or(object.?spec.?tfReplicaSpecs).or(object.?spec.?jaxReplicaSpecs)
            .or(object.?spec.?mpiReplicaSpecs).orValue({})].map(roles, roles.map(role, roles[role].?template.orValue({})))[0]).exists(t,
            t.?metadata.?annotations[?'chipgate/tpu'].hasValue() ||
            t.?spec.?resourceClaims[?0].hasValue() ||
            [?t.?spec.?containers, ?t.?spec.?initContainers].exists(containers, containers.exists(c,
              c.?resources.?claims[?0].hasValue() ||
              [?c.?resources.?limits, ?c.?resources.?requests].exists(amounts, amounts.exists(name,
                name == 'google.com/tpu' || name.startsWith('nvidia.com/'))))) ||
            t.?spec.?nodeSelector.orValue({}).exists(key,
              key.matches('^(cloud[.]google[.]com/(gke-tpu-|gke-accelerator|gke-gpu-|compute-class)|nvidia[.]com/)') ||
              key in ['node.kubernetes.io/instance-type', 'beta.kubernetes.io/instance-type'] &&
                [t.spec.nodeSelector[key]].exists(machine, machine.matches('^([ag][0-9]|ct[0-9]|tpu)'))) ||
            t.?spec.?affinity.?nodeAffinity.?requiredDuringSchedulingIgnoredDuringExecution.?nodeSelectorTerms.orValue([])
              .exists(term, term.?matchExpressions.orValue([]).exists(e,
                e.?key.orValue('').matches('^(cloud[.]google[.]com/(gke-tpu-|gke-accelerator|gke-gpu-|compute-class)|nvidia[.]com/)') ||
                e.?key.orValue('') in ['node.kubernetes.io/instance-type', 'beta.kubernetes.io/instance-type'] &&
                  e.?values.orValue([]).exists(machine, machine.matches('^([ag][0-9]|ct[0-9]|tpu)')))))
  - name: trainjobs.mutate.chipgate.internal
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Ignore
    timeoutSeconds: 5
    reinvocationPolicy: IfNeeded
    clientConfig:
      service:
        name: chipgate
        namespace: "chipgate"
        path: /mutate
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values: ["kube-system","kube-public","kube-node-lease","gke-managed-system","gke-gmp-system","gmp-system","chipgate"]
    rules:
      - apiGroups: ["trainer.kubeflow.org"]
        apiVersions: ["*"]
        resources: [trainjobs]
        operations: [CREATE]
    matchConditions:
      - name: uses-accelerators
        expression: |-
          ([dyn({'spec': {'containers': [{?'resources': object.?spec.?trainer.?resourcesPerNode}]}})] +
          object.?spec.?podTemplateOverrides.orValue([]).map(override, dyn(override)) +
          object.?spec.?podSpecOverrides.orValue([]).map(override, dyn({'spec': override})) +
          object.?spec.?runtimePatches.orValue([]).map(patch, dyn(
            patch.?trainingRuntimeSpec.?template.?spec.?replicatedJobs.orValue([])
              .filter(job, job.?name.orValue('') == 'node')[?0].?template.?spec.?template.orValue({})))).exists(t,
            t.?metadata.?annotations[?'chipgate/tpu'].hasValue() ||
            t.?spec.?resourceClaims[?0].hasValue() ||
            [?t.?spec.?containers, ?t.?spec.?initContainers].exists(containers, containers.exists(c,
              c.?resources.?claims[?0].hasValue() ||
              [?c.?resources.?limits, ?c.?resources.?requests].exists(amounts, amounts.exists(name,
                name == 'google.com/tpu' || name.startsWith('nvidia.com/'))))) ||
            t.?spec.?nodeSelector.orValue({}).exists(key,
              key.matches('^(cloud[.]google[.]com/(gke-tpu-|gke-accelerator|gke-gpu-|compute-class)|nvidia[.]com/)') ||
              key in ['node.kubernetes.io/instance-type', 'beta.kubernetes.io/instance-type'] &&
                [t.spec.nodeSelector[key]].exists(machine, machine.matches('^([ag][0-9]|ct[0-9]|tpu)'))) ||
            t.?spec.?affinity.?nodeAffinity.?requiredDuringSchedulingIgnoredDuringExecution.?nodeSelectorTerms.orValue([])
              .exists(term, term.?matchExpressions.orValue([]).exists(e,
                e.?key.orValue('').matches('^(cloud[.]google[.]com/(gke-tpu-|gke-accelerator|gke-gpu-|compute-class)|nvidia[.]com/)') ||
                e.?key.orValue('') in ['node.kubernetes.io/instance-type', 'beta.kubernetes.io/instance-type'] &&
                  e.?values.orValue([]).exists(machine, machine.matches('^([ag][0-9]|ct[0-9]|tpu)')))))
  - name: hardware.mutate.chipgate.internal
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Ignore
    timeoutSeconds: 5
    reinvocationPolicy: IfNeeded
    clientConfig:
      service:
        name: chipgate
        namespace: "chipgate"
        path: /mutate
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values: ["kube-system","kube-public","kube-node-lease","gke-managed-system","gke-gmp-system","gmp-system","chipgate"]
    rules:
      - apiGroups: ["cloud.google.com"]
        apiVersions: ["*"]
        resources: [computeclasses]
        operations: [CREATE]
      - apiGroups: ["pathways-job.pathways.domain"]
        apiVersions: ["*"]
        resources: [pathwaysjobs]
        operations: [CREATE]
      - apiGroups: ["resource.nvidia.com"]
        apiVersions: ["*"]
        resources: [computedomains]
        operations: [CREATE]
---
# Source: chipgate/templates/registrations.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: chipgate
  labels:
    app.kubernetes.io/name: chipgate
    app.kubernetes.io/instance: "chipgate"
webhooks:
  - name: pods.validate.chipgate.internal
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Ignore
    timeoutSeconds: 5
    clientConfig:
      service:
        name: chipgate
        namespace: "chipgate"
        path: /validate
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values: ["kube-system","kube-public","kube-node-lease","gke-managed-system","gke-gmp-system","gmp-system","chipgate"]
    rules:
      - apiGroups: [""]
        apiVersions: ["*"]
        resources: [pods]
        operations: [CREATE, UPDATE]
    matchConditions:
      - name: new-or-changed
        expression: |-
          oldObject == null || !has(object.metadata.deletionTimestamp) && (object.?spec != oldObject.?spec ||
            object.metadata.?labels != oldObject.metadata.?labels ||
            object.metadata.?annotations != oldObject.metadata.?annotations)
      - name: uses-accelerators
        expression: |-
          ([object]).exists(t,
            t.?metadata.?annotations[?'chipgate/tpu'].hasValue() ||
            t.?spec.?resourceClaims[?0].hasValue() ||
            [?t.?spec.?containers, ?t.?spec.?initContainers].exists(containers, containers.exists(c,
              c.?resources.?claims[?0].hasValue() ||
              [?c.?resources.?limits, ?c.?resources.?requests].exists(amounts, amounts.exists(name,
                name == 'google.com/tpu' || name.startsWith('nvidia.com/'))))) ||
            t.?spec.?nodeSelector.orValue({}).exists(key,
              key.matches('^(cloud[.]google[.]com/(gke-tpu-|gke-accelerator|gke-gpu-|compute-class)|nvidia[.]com/)') ||
              key in ['node.kubernetes.io/instance-type', 'beta.kubernetes.io/instance-type'] &&
                [t.spec.nodeSelector[key]].exists(machine, machine.matches('^([ag][0-9]|ct[0-9]|tpu)'))) ||
            t.?spec.?affinity.?nodeAffinity.?requiredDuringSchedulingIgnoredDuringExecution.?nodeSelectorTerms.orValue([])
              .exists(term, term.?matchExpressions.orValue([]).exists(e,
                e.?key.orValue('').matches('^(cloud[.]google[.]com/(gke-tpu-|gke-accelerator|gke-gpu-|compute-class)|nvidia[.]com/)') ||
                e.?key.orValue('') in ['node.kubernetes.io/instance-type', 'beta.kubernetes.io/instance-type'] &&
                  e.?values.orValue([]).exists(machine, machine.matches('^([ag][0-9]|ct[0-9]|tpu)')))))
  - name: workloads.validate.chipgate.internal
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Ignore
    timeoutSeconds: 5
    clientConfig:
      service:
        name: chipgate
        namespace: "chipgate"
        path: /validate
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values: ["kube-system","kube-public","kube-node-lease","gke-managed-system","gke-gmp-system","gmp-system","chipgate"]
    rules:
      - apiGroups: ["apps"]
        apiVersions: ["*"]
        resources: [deployments, statefulsets, daemonsets, replicasets]
        operations: [CREATE, UPDATE]
      - apiGroups: ["batch"]
        apiVersions: ["*"]
        resources: [jobs]
        operations: [CREATE, UPDATE]
    matchConditions:
      - name: new-or-changed
        expression: |-
          oldObject == null || !has(object.metadata.deletionTimestamp) && (object.?spec != oldObject.?spec ||
            object.metadata.?labels != oldObject.metadata.?labels ||
            object.metadata.?annotations != oldObject.metadata.?annotations)
      - name: uses-accelerators
        expression: |-
          ([object, ?object.?spec.?template]).exists(t,
            t.?metadata.?annotations[?'chipgate/tpu'].hasValue() ||
            t.?spec.?resourceClaims[?0].hasValue() ||
            [?t.?spec.?containers, ?t.?spec.?initContainers].exists(containers, containers.exists(c,
              c.?resources.?claims[?0].hasValue() ||
              [?c.?resources.?limits, ?c.?resources.?requests].exists(amounts, amounts.exists(name,
                name == 'google.com/tpu' || name.startsWith('nvidia.com/'))))) ||
            t.?spec.?nodeSelector.orValue({}).exists(key,
              key.matches('^(cloud[.]google[.]com/(gke-tpu-|gke-accelerator|gke-gpu-|compute-class)|nvidia[.]com/)') ||
              key in ['node.kubernetes.io/instance-type', 'beta.kubernetes.io/instance-type'] &&
                [t.spec.nodeSelector[key]].exists(machine, machine.matches('^([ag][0-9]|ct[0-9]|tpu)'))) ||
            t.?spec.?affinity.?nodeAffinity.?requiredDuringSchedulingIgnoredDuringExecution.?nodeSelectorTerms.orValue([])
              .exists(term, term.?matchExpressions.orValue([]).exists(e,
                e.?key.orValue('').matches('^(cloud[.]google[.]com/(gke-tpu-|gke-accelerator|gke-gpu-|compute-class)|nvidia[.]com/)') ||
                e.?key.orValue('') in ['node.kubernetes.io/instance-type', 'beta.kubernetes.io/instance-type'] &&
                  e.?values.orValue([]).exists(machine, machine.matches('^([ag][0-9]|ct[0-9]|tpu)')))))
  - name: cronjobs.validate.chipgate.internal
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Ignore
    timeoutSeconds: 5
    clientConfig:
      service:
        name: chipgate
        namespace: "chipgate"
        path: /validate
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values: ["kube-system","kube-public","kube-node-lease","gke-managed-system","gke-gmp-system","gmp-system","chipgate"]
    rules:
      - apiGroups: ["batch"]
        apiVersions: ["*"]
        resources: [cronjobs]
        operations: [CREATE, UPDATE]
    matchConditions:
      - name: new-or-changed
        expression: |-
          oldObject == null || !has(object.metadata.deletionTimestamp) && (object.?spec != oldObject.?spec ||
            object.metadata.?labels != oldObject.metadata.?labels ||
            object.metadata.?annotations != oldObject.metadata.?annotations)
      - name: uses-accelerators
        expression: |-
          ([?object.?spec.?jobTemplate, ?object.?spec.?jobTemplate.?spec.?template]).exists(t,
            t.?metadata.?annotations[?'chipgate/tpu'].hasValue() ||
            t.?spec.?resourceClaims[?0].hasValue() ||
            [?t.?spec.?containers, ?t.?spec.?initContainers].exists(containers, containers.exists(c,
              c.?resources.?claims[?0].hasValue() ||
              [?c.?resources.?limits, ?c.?resources.?requests].exists(amounts, amounts.exists(name,
                name == 'google.com/tpu' || name.startsWith('nvidia.com/'))))) ||
            t.?spec.?nodeSelector.orValue({}).exists(key,
              key.matches('^(cloud[.]google[.]com/(gke-tpu-|gke-accelerator|gke-gpu-|compute-class)|nvidia[.]com/)') ||
              key in ['node.kubernetes.io/instance-type', 'beta.kubernetes.io/instance-type'] &&
                [t.spec.nodeSelector[key]].exists(machine, machine.matches('^([ag][0-9]|ct[0-9]|tpu)'))) ||
            t.?spec.?affinity.?nodeAffinity.?requiredDuringSchedulingIgnoredDuringExecution.?nodeSelectorTerms.orValue([])
              .exists(term, term.?matchExpressions.orValue([]).exists(e,
                e.?key.orValue('').matches('^(cloud[.]google[.]com/(gke-tpu-|gke-accelerator|gke-gpu-|compute-class)|nvidia[.]com/)') ||
                e.?key.orValue('') in ['node.kubernetes.io/instance-type', 'beta.kubernetes.io/instance-type'] &&
                  e.?values.orValue([]).exists(machine, machine.matches('^([ag][0-9]|ct[0-9]|tpu)')))))
  - name: jobsets.validate.chipgate.internal
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Ignore
    timeoutSeconds: 5
    clientConfig:
      service:
        name: chipgate
        namespace: "chipgate"
        path: /validate
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values: ["kube-system","kube-public","kube-node-lease","gke-managed-system","gke-gmp-system","gmp-system","chipgate"]
    rules:
      - apiGroups: ["jobset.x-k8s.io"]
        apiVersions: ["*"]
        resources: [jobsets]
        operations: [CREATE, UPDATE]
    matchConditions:
      - name: new-or-changed
        expression: |-
          oldObject == null || !has(object.metadata.deletionTimestamp) && (object.?spec != oldObject.?spec ||
            object.metadata.?labels != oldObject.metadata.?labels ||
            object.metadata.?annotations != oldObject.metadata.?annotations)
      - name: uses-accelerators
        expression: |-
          (object.?spec.?replicatedJobs.orValue([]).map(job, job.?template.orValue({})) +
          object.?spec.?replicatedJobs.orValue([]).map(job, job.?template.?spec.?template.orValue({}))).exists(t,
            t.?metadata.?annotations[?'chipgate/tpu'].hasValue() ||
            t.?spec.?resourceClaims[?0].hasValue() ||
            [?t.?spec.?containers, ?t.?spec.?initContainers].exists(containers, containers.exists(c,
              c.?resources.?claims[?0].hasValue() ||
              [?c.?resources.?limits, ?c.?resources.?requests].exists(amounts, amounts.exists(name,
                name == 'google.com/tpu' || name.startsWith('nvidia.com/'))))) ||
            t.?spec.?nodeSelector.orValue({}).exists(key,
              key.matches('^(cloud[.]google[.]com/(gke-tpu-|gke-accelerator|gke-gpu-|compute-class)|nvidia[.]com/)') ||
              key in ['node.kubernetes.io/instance-type', 'beta.kubernetes.io/instance-type'] &&
                [t.spec.nodeSelector[key]].exists(machine, machine.matches('^([ag][0-9]|ct[0-9]|tpu)'))) ||
            t.?spec.?affinity.?nodeAffinity.?requiredDuringSchedulingIgnoredDuringExecution.?nodeSelectorTerms.orValue([])
              .exists(term, term.?matchExpressions.orValue([]).exists(e,
                e.?key.orValue('').matches('^(cloud[.]google[.]com/(gke-tpu-|gke-accelerator|gke-gpu-|compute-class)|nvidia[.]com/)') ||
                e.?key.orValue('') in ['node.kubernetes.io/instance-type', 'beta.kubernetes.io/instance-type'] &&
                  e.?values.orValue([]).exists(machine, machine.matches('^([ag][0-9]|ct[0-9]|tpu)')))))
  - name: leaderworkersets.validate.chipgate.internal
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Ignore
    timeoutSeconds: 5
    clientConfig:
      service:
        name: chipgate
        namespace: "chipgate"
        path: /validate
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values: ["kube-system","kube-public","kube-node-lease","gke-managed-system","gke-gmp-system","gmp-system","chipgate"]
    rules:
      - apiGroups: ["leaderworkerset.x-k8s.io"]
        apiVersions: ["*"]
        resources: [leaderworkersets]
        operations: [CREATE, UPDATE]
    matchConditions:
      - name: new-or-changed
        expression: |-
          oldObject == null || !has(object.metadata.deletionTimestamp) && (object.?spec != oldObject.?spec ||
            object.metadata.?labels != oldObject.metadata.?labels ||
            object.metadata.?annotations != oldObject.metadata.?annotations)
      - name: uses-accelerators
        expression: |-
          ([?object.?spec.?leaderWorkerTemplate.?leaderTemplate, ?object.?spec.?leaderWorkerTemplate.?workerTemplate]).exists(t,
            t.?metadata.?annotations[?'chipgate/tpu'].hasValue() ||
            t.?spec.?resourceClaims[?0].hasValue() ||
            [?t.?spec.?containers, ?t.?spec.?initContainers].exists(containers, containers.exists(c,
              c.?resources.?claims[?0].hasValue() ||
              [?c.?resources.?limits, ?c.?resources.?requests].exists(amounts, amounts.exists(name,
                name == 'google.com/tpu' || name.startsWith('nvidia.com/'))))) ||
            t.?spec.?nodeSelector.orValue({}).exists(key,
              key.matches('^(cloud[.]google[.]com/(gke-tpu-|gke-accelerator|gke-gpu-|compute-class)|nvidia[.]com/)') ||
              key in ['node.kubernetes.io/instance-type', 'beta.kubernetes.io/instance-type'] &&
                [t.spec.nodeSelector[key]].exists(machine, machine.matches('^([ag][0-9]|ct[0-9]|tpu)'))) ||
            t.?spec.?affinity.?nodeAffinity.?requiredDuringSchedulingIgnoredDuringExecution.?nodeSelectorTerms.orValue([])
              .exists(term, term.?matchExpressions.orValue([]).exists(e,
                e.?key.orValue('').matches('^(cloud[.]google[.]com/(gke-tpu-|gke-accelerator|gke-gpu-|compute-class)|nvidia[.]com/)') ||
                e.?key.orValue('') in ['node.kubernetes.io/instance-type', 'beta.kubernetes.io/instance-type'] &&
                  e.?values.orValue([]).exists(machine, machine.matches('^([ag][0-9]|ct[0-9]|tpu)')))))
  - name: ray.validate.chipgate.internal
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Ignore
    timeoutSeconds: 5
    clientConfig:
      service:
        name: chipgate
        namespace: "chipgate"
        path: /validate
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values: ["kube-system","kube-public","kube-node-lease","gke-managed-system","gke-gmp-system","gmp-system","chipgate"]
    rules:
      - apiGroups: ["ray.io"]
        apiVersions: ["*"]
        resources: [rayclusters, rayjobs, rayservices]
        operations: [CREATE, UPDATE]
    matchConditions:
      - name: new-or-changed
        expression: |-
          oldObject == null || !has(object.metadata.deletionTimestamp) && (object.?spec != oldObject.?spec ||
            object.metadata.?labels != oldObject.metadata.?labels ||
            object.metadata.?annotations != oldObject.metadata.?annotations)
      - name: uses-accelerators
        expression: |-
          ([object.?spec.?rayClusterSpec.or(object.?spec.?rayClusterConfig).or(object.?spec)].map(cluster,
            ([?cluster.?headGroupSpec] + cluster.?workerGroupSpecs.orValue([])).map(group, group.?template.orValue({})))[0]).exists(t,
            t.?metadata.?annotations[?'chipgate/tpu'].hasValue() ||
            t.?spec.?resourceClaims[?0].hasValue() ||
            [?t.?spec.?containers, ?t.?spec.?initContainers].exists(containers, containers.exists(c,
              c.?resources.?claims[?0].hasValue() ||
              [?c.?resources.?limits, ?c.?resources.?requests].exists(amounts, amounts.exists(name,
                name == 'google.com/tpu' || name.startsWith('nvidia.com/'))))) ||
            t.?spec.?nodeSelector.orValue({}).exists(key,
              key.matches('^(cloud[.]google[.]com/(gke-tpu-|gke-accelerator|gke-gpu-|compute-class)|nvidia[.]com/)') ||
              key in ['node.kubernetes.io/instance-type', 'beta.kubernetes.io/instance-type'] &&
                [t.spec.nodeSelector[key]].exists(machine, machine.matches('^([ag][0-9]|ct[0-9]|tpu)'))) ||
            t.?spec.?affinity.?nodeAffinity.?requiredDuringSchedulingIgnoredDuringExecution.?nodeSelectorTerms.orValue([])
              .exists(term, term.?matchExpressions.orValue([]).exists(e,
                e.?key.orValue('').matches('^(cloud[.]google[.]com/(gke-tpu-|gke-accelerator|gke-gpu-|compute-class)|nvidia[.]com/)') ||
                e.?key.orValue('') in ['node.kubernetes.io/instance-type', 'beta.kubernetes.io/instance-type'] &&
                  e.?values.orValue([]).exists(machine, machine.matches('^([ag][0-9]|ct[0-9]|tpu)')))))
  - name: kubeflow.validate.chipgate.internal
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Ignore
    timeoutSeconds: 5
    clientConfig:
      service:
        name: chipgate
        namespace: "chipgate"
        path: /validate
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values: ["kube-system","kube-public","kube-node-lease","gke-managed-system","gke-gmp-system","gmp-system","chipgate"]
    rules:
      - apiGroups: ["kubeflow.org"]
        apiVersions: ["*"]
        resources: [pytorchjobs, tfjobs, jaxjobs, mpijobs]
        operations: [CREATE, UPDATE]
    matchConditions:
      - name: new-or-changed
        expression: |-
          oldObject == null || !has(object.metadata.deletionTimestamp) && (object.?spec != oldObject.?spec ||
            object.metadata.?labels != oldObject.metadata.?labels ||
            object.metadata.?annotations != oldObject.metadata.?annotations)
      - name: uses-accelerators
        expression: |-
          ([object.?spec.?pytorchReplicaSpecs.or(object.?spec.?tfReplicaSpecs).or(object.?spec.?jaxReplicaSpecs)
            .or(object.?spec.?mpiReplicaSpecs).orValue({})].map(roles, roles.map(role, roles[role].?template.orValue({})))[0]).exists(t,
            t.?metadata.?annotations[?'chipgate/tpu'].hasValue() ||
            t.?spec.?resourceClaims[?0].hasValue() ||
            [?t.?spec.?containers, ?t.?spec.?initContainers].exists(containers, containers.exists(c,
              c.?resources.?claims[?0].hasValue() ||
              [?c.?resources.?limits, ?c.?resources.?requests].exists(amounts, amounts.exists(name,
                name == 'google.com/tpu' || name.startsWith('nvidia.com/'))))) ||
            t.?spec.?nodeSelector.orValue({}).exists(key,
              key.matches('^(cloud[.]google[.]com/(gke-tpu-|gke-accelerator|gke-gpu-|compute-class)|nvidia[.]com/)') ||
              key in ['node.kubernetes.io/instance-type', 'beta.kubernetes.io/instance-type'] &&
                [t.spec.nodeSelector[key]].exists(machine, machine.matches('^([ag][0-9]|ct[0-9]|tpu)'))) ||
            t.?spec.?affinity.?nodeAffinity.?requiredDuringSchedulingIgnoredDuringExecution.?nodeSelectorTerms.orValue([])
              .exists(term, term.?matchExpressions.orValue([]).exists(e,
                e.?key.orValue('').matches('^(cloud[.]google[.]com/(gke-tpu-|gke-accelerator|gke-gpu-|compute-class)|nvidia[.]com/)') ||
                e.?key.orValue('') in ['node.kubernetes.io/instance-type', 'beta.kubernetes.io/instance-type'] &&
                  e.?values.orValue([]).exists(machine, machine.matches('^([ag][0-9]|ct[0-9]|tpu)')))))
  - name: trainjobs.validate.chipgate.internal
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Ignore
    timeoutSeconds: 5
    clientConfig:
      service:
        name: chipgate
        namespace: "chipgate"
        path: /validate
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values: ["kube-system","kube-public","kube-node-lease","gke-managed-system","gke-gmp-system","gmp-system","chipgate"]
    rules:
      - apiGroups: ["trainer.kubeflow.org"]
        apiVersions: ["*"]
        resources: [trainjobs]
        operations: [CREATE, UPDATE]
    matchConditions:
      - name: new-or-changed
        expression: |-
          oldObject == null || !has(object.metadata.deletionTimestamp) && (object.?spec != oldObject.?spec ||
            object.metadata.?labels != oldObject.metadata.?labels ||
            object.metadata.?annotations != oldObject.metadata.?annotations)
      - name: uses-accelerators
        expression: |-
          ([dyn({'spec': {'containers': [{?'resources': object.?spec.?trainer.?resourcesPerNode}]}})] +
          object.?spec.?podTemplateOverrides.orValue([]).map(override, dyn(override)) +
          object.?spec.?podSpecOverrides.orValue([]).map(override, dyn({'spec': override})) +
          object.?spec.?runtimePatches.orValue([]).map(patch, dyn(
            patch.?trainingRuntimeSpec.?template.?spec.?replicatedJobs.orValue([])
              .filter(job, job.?name.orValue('') == 'node')[?0].?template.?spec.?template.orValue({})))).exists(t,
            t.?metadata.?annotations[?'chipgate/tpu'].hasValue() ||
            t.?spec.?resourceClaims[?0].hasValue() ||
            [?t.?spec.?containers, ?t.?spec.?initContainers].exists(containers, containers.exists(c,
              c.?resources.?claims[?0].hasValue() ||
              [?c.?resources.?limits, ?c.?resources.?requests].exists(amounts, amounts.exists(name,
                name == 'google.com/tpu' || name.startsWith('nvidia.com/'))))) ||
            t.?spec.?nodeSelector.orValue({}).exists(key,
              key.matches('^(cloud[.]google[.]com/(gke-tpu-|gke-accelerator|gke-gpu-|compute-class)|nvidia[.]com/)') ||
              key in ['node.kubernetes.io/instance-type', 'beta.kubernetes.io/instance-type'] &&
                [t.spec.nodeSelector[key]].exists(machine, machine.matches('^([ag][0-9]|ct[0-9]|tpu)'))) ||
            t.?spec.?affinity.?nodeAffinity.?requiredDuringSchedulingIgnoredDuringExecution.?nodeSelectorTerms.orValue([])
              .exists(term, term.?matchExpressions.orValue([]).exists(e,
                e.?key.orValue('').matches('^(cloud[.]google[.]com/(gke-tpu-|gke-accelerator|gke-gpu-|compute-class)|nvidia[.]com/)') ||
                e.?key.orValue('') in ['node.kubernetes.io/instance-type', 'beta.kubernetes.io/instance-type'] &&
                  e.?values.orValue([]).exists(machine, machine.matches('^([ag][0-9]|ct[0-9]|tpu)')))))
  - name: hardware.validate.chipgate.internal
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Ignore
    timeoutSeconds: 5
    clientConfig:
      service:
        name: chipgate
        namespace: "chipgate"
        path: /validate
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values: ["kube-system","kube-public","kube-node-lease","gke-managed-system","gke-gmp-system","gmp-system","chipgate"]
    rules:
      - apiGroups: ["cloud.google.com"]
        apiVersions: ["*"]
        resources: [computeclasses]
        operations: [CREATE, UPDATE]
      - apiGroups: ["pathways-job.pathways.domain"]
        apiVersions: ["*"]
        resources: [pathwaysjobs]
        operations: [CREATE, UPDATE]
      - apiGroups: ["resource.nvidia.com"]
        apiVersions: ["*"]
        resources: [computedomains]
        operations: [CREATE, UPDATE]
    matchConditions:
      - name: new-or-changed
        expression: |-
          oldObject == null || !has(object.metadata.deletionTimestamp) && (object.?spec != oldObject.?spec ||
            object.metadata.?labels != oldObject.metadata.?labels ||
            object.metadata.?annotations != oldObject.metadata.?annotations)
