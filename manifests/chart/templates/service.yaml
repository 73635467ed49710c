apiVersion: v1
kind: Service
metadata:
  {{- include "chipgate.metadata" (list . "") | nindent 2 }}
spec:
  selector:
    {{- include "chipgate.labels" . | nindent 4 }}
  ports:
    - name: https
      port: 443
      targetPort: https
