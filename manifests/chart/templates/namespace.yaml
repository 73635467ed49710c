{{- if .Values.createNamespace }}
# install.yaml is rendered from the chart. Edit the chart, then run:
#   helm template chipgate manifests/chart --namespace chipgate --set createNamespace=true > manifests/install.yaml
apiVersion: v1
kind: Namespace
metadata:
  name: {{ .Release.Namespace | quote }}
  labels:
    pod-security.kubernetes.io/enforce: restricted
{{- end }}
