{{- if and .Values.ingest.enabled (not (include "tokentail.readsNoFiles" .)) }}
{{- $config := include "tokentail.ingestConfig" . }}
{{- /* The node's name outlives the pod, so a new pod resumes from the positions of the last. */}}
{{- $args := list "ingest" "--host-name=$(NODE_NAME)" }}
{{- with .Values.ingest.backfillOlder }}
  {{- $args = append $args (printf "--backfill-older=%s" .) }}
{{- end }}
{{- /* An evicted agent says that it stops. One that goes down with its node is only silent. */}}
{{- $annotations := dict "cluster-autoscaler.kubernetes.io/enable-ds-eviction" "true" }}
{{- $hostPaths := ternary list (list .Values.ingest.podLogsPath) (empty .Values.ingest.pods) }}
{{- range .Values.ingest.extraHostPaths }}
  {{- $hostPaths = append $hostPaths .path }}
{{- end -}}
{{ include "tokentail.configMap" (list . "ingest" $config) }}
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: {{ include "tokentail.fullname" . }}-ingest
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "tokentail.labels" . | nindent 4 }}
    app.kubernetes.io/component: ingest
spec:
  selector:
    matchLabels:
      {{- include "tokentail.selectorLabels" . | nindent 6 }}
      app.kubernetes.io/component: ingest
  updateStrategy:
    type: RollingUpdate
    rollingUpdate:
      # Two agents with one host name would fence each other.
      maxSurge: 0
      maxUnavailable: {{ .Values.ingest.maxUnavailable }}
  template:
    {{- include "tokentail.pod" (dict "root" . "component" "ingest" "config" $config "args" $args "hostPaths" (uniq $hostPaths) "annotations" $annotations) | nindent 4 }}
{{- end }}
