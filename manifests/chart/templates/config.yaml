apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "chipgate.metadata" (list . "-policy") | nindent 2 }}
data:
  {{- dict "chipgate.yaml" (.Values.policyFile | default (printf "%s\n" (toYaml .Values.policy))) | toYaml | nindent 2 }}
{{- with .Values.plugins }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "chipgate.metadata" (list $ "-plugins") | nindent 2 }}
data:
  {{- toYaml . | nindent 2 }}
{{- end }}
