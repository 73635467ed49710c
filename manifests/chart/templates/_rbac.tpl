{{/* The rules that let an account see what a cluster offers, from a list of verbs. */}}
{{- define "chipgate.clusterRules" -}}
- apiGroups: [""]
  resources: [nodes]
  verbs: {{ toJson . }}
- apiGroups: [cloud.google.com]
  resources: [computeclasses]
  verbs: {{ toJson . }}
- apiGroups: [kueue.x-k8s.io]
  resources: [resourceflavors, clusterqueues, localqueues, cohorts]
  verbs: {{ toJson . }}
{{- end -}}

{{/* What follows the metadata of a binding to the server's account, from (list $ kind). */}}
{{- define "chipgate.binding" -}}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ last . }}
  name: {{ include "chipgate.name" (first .) }}
subjects:
  - kind: ServiceAccount
    name: {{ include "chipgate.name" (first .) }}
    namespace: {{ (first .).Release.Namespace | quote }}
{{- end -}}
