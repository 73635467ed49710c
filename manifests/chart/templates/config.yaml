apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "chipgate.metadata" (list . "-policy") | nindent 2 }}
data:
  chipgate.yaml: |
    {{- toYaml .Values.policy | nindent 4 }}
{{- with .Values.plugins }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "chipgate.metadata" (list $ "-plugins") | nindent 2 }}
data:
  {{- toYaml . | nindent 2 }}
{{- end }}
