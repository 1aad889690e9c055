{{- if .Values.exporter.enabled }}
{{- $config := include "tokentail.exporterConfig" . }}
{{- $secrets := list }}
{{- range .Values.notify }}
  {{- $secrets = append $secrets (printf "notify/%s" .existingSecret) }}
{{- end -}}
{{ include "tokentail.configMap" (list . "exporter" $config) }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "tokentail.fullname" . }}-exporter
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "tokentail.labels" . | nindent 4 }}
    app.kubernetes.io/component: exporter
spec:
  replicas: {{ .Values.exporter.replicas }}
  selector:
    matchLabels:
      {{- include "tokentail.selectorLabels" . | nindent 6 }}
      app.kubernetes.io/component: exporter
  template:
    {{- include "tokentail.pod" (dict "root" . "component" "exporter" "config" $config "args" (list "export") "secrets" $secrets) | nindent 4 }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ include "tokentail.fullname" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "tokentail.labels" . | nindent 4 }}
    app.kubernetes.io/component: exporter
  {{- with .Values.service.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ .Values.service.type }}
  # An exporter that has lost Kafka must still be scraped: its metrics say so.
  publishNotReadyAddresses: true
  selector:
    {{- include "tokentail.selectorLabels" . | nindent 4 }}
    app.kubernetes.io/component: exporter
  ports:
    - name: http
      port: {{ .Values.service.port }}
      targetPort: http
{{- end }}
