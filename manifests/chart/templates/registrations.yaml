{{- $certificates := .Values.certificates }}
{{- $name := include "chipgate.name" . }}
{{- range $verb, $kind := dict "mutate" "MutatingWebhookConfiguration" "validate" "ValidatingWebhookConfiguration" }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: {{ $kind }}
metadata:
  {{- include "chipgate.clusterMetadata" (list $ "") | nindent 2 }}
  {{- if eq $certificates.source "certManager" }}
  annotations:
    cert-manager.io/inject-ca-from: {{ $.Release.Namespace }}/{{ $name }}
  {{- end }}
webhooks:
  {{- range $.Files.Get "files/shapes.yaml" | fromYamlArray }}
  - name: {{ .name }}.{{ $verb }}.chipgate.internal
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: {{ $.Values.webhook.failurePolicy }}
    timeoutSeconds: {{ $.Values.webhook.timeoutSeconds }}
    {{- if eq $verb "mutate" }}
    reinvocationPolicy: IfNeeded
    {{- end }}
    clientConfig:
      service:
        name: {{ $name }}
        namespace: {{ $.Release.Namespace | quote }}
        path: /{{ $verb }}
      {{- if eq $certificates.source "secret" }}
      caBundle: {{ b64enc $certificates.secret.caBundle }}
      {{- end }}
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values: {{ append $.Values.webhook.excludedNamespaces $.Release.Namespace | uniq | toJson }}
    rules:
      {{- range $group, $resources := .resources }}
      - apiGroups: [{{ quote $group }}]
        apiVersions: ["*"]
        resources: [{{ join ", " $resources }}]
        operations: {{ ternary "[CREATE]" "[CREATE, UPDATE]" (eq $verb "mutate") }}
      {{- end }}
    {{- if or .templates (eq $verb "validate") }}
    matchConditions:
      {{- if eq $verb "validate" }}
      - name: new-or-changed
        expression: |-
          {{- include "chipgate.newOrChanged" . | nindent 10 }}
      {{- end }}
      {{- if .templates }}
      - name: uses-accelerators
        expression: |-
          {{- include "chipgate.usesAccelerators" . | nindent 10 }}
      {{- end }}
    {{- end }}
  {{- end }}
{{- end }}
