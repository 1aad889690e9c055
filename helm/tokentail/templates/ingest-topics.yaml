{{- if and .Values.ingest.enabled (include "tokentail.readsNoFiles" .) }}
{{- $config := include "tokentail.topicConfig" . }}
{{- $own := .Values.ingest.fromKafka }}
{{- /* A StatefulSet's pod keeps its name, so a new pod is the same host as the last. */}}
{{- $args := list "ingest" "--host-name=$(POD_NAME)" }}
{{- with .Values.ingest.backfillOlder }}
  {{- $args = append $args (printf "--backfill-older=%s" .) }}
{{- end }}
{{- $secrets := list }}
{{- range $own.topics }}
  {{- with .existingSecret }}
    {{- $secrets = append $secrets (printf "topics/%s" .) }}
  {{- end }}
{{- end -}}
{{ include "tokentail.configMap" (list . "ingest" $config) }}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ include "tokentail.statefulSet" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "tokentail.labels" . | nindent 4 }}
    app.kubernetes.io/component: ingest
spec:
  replicas: {{ dig "replicas" 1 $own }}
  # Nothing calls the agents, so no such Service is needed.
  serviceName: {{ include "tokentail.statefulSet" . }}
  # An agent with a backlog is not ready, and must not keep the others from starting.
  podManagementPolicy: Parallel
  selector:
    matchLabels:
      {{- include "tokentail.selectorLabels" . | nindent 6 }}
      app.kubernetes.io/component: ingest
  template:
    {{- $security := $own.podSecurityContext | default .Values.exporter.podSecurityContext }}
    {{- include "tokentail.pod" (dict "root" . "component" "ingest" "config" $config "args" $args "security" $security "secrets" $secrets "needsPodName" true) | nindent 4 }}
{{- end }}
