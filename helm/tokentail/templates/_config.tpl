{{/* The kubelet keeps a container's logs in NAMESPACE_POD_UID/CONTAINER. Takes (root, a pod selector). */}}
{{- define "tokentail.podLogs" -}}
{{- $pod := index . 1 -}}
{{ (index . 0).Values.ingest.podLogsPath }}/{{ $pod.namespace | default "*" }}_{{ $pod.name | default "*" }}_*/{{ $pod.container | default "*" }}
{{- end }}

{{/* The agent's config file. */}}
{{- define "tokentail.ingestConfig" -}}
{{- $ownPods := dict "namespace" .Release.Namespace "name" (printf "%s-{ingest,exporter}-*" (include "tokentail.fullname" .)) }}
{{- $exclude := list }}
{{- range append (.Values.ingest.excludePods | default list) $ownPods }}
  {{- $exclude = append $exclude (printf "%s/*" (include "tokentail.podLogs" (list $ .))) }}
{{- end }}

{{- $sources := list }}
{{- range .Values.ingest.pods }}
  {{- $paths := list (printf "%s/*.log" (include "tokentail.podLogs" (list $ .))) }}
  {{- $sources = append $sources (merge (dict "paths" $paths "exclude" $exclude) (pick . "model" "labels" "probe")) }}
{{- end }}
{{- range $folder := .Values.ingest.extraHostPaths }}
  {{- $paths := ternary list (list $folder.path) (hasKey $folder "files") }}
  {{- range $folder.files }}
    {{- $paths = append $paths (printf "%s/%s" $folder.path .) }}
  {{- end }}
  {{- if $paths }}
    {{- $sources = append $sources (merge (dict "paths" $paths) (omit $folder "path" "files")) }}
  {{- end }}
{{- end }}
{{- if not $sources }}
  {{- fail "The agent has nothing to read: list pods in ingest.pods or folders in ingest.extraHostPaths, or set ingest.enabled=false." }}
{{- end }}
{{- merge (dict "topic" .Values.kafka.topic "sources" $sources) (.Values.ingest.options | default dict) | toYaml }}
{{- end }}

{{/* The exporter's config file. */}}
{{- define "tokentail.exporterConfig" -}}
{{- $config := dict "topic" .Values.kafka.topic }}
{{- with .Values.objectives }}
  {{- $_ := set $config "objectives" . }}
{{- end }}
{{- merge $config (.Values.exporter.options | default dict) | toYaml }}
{{- end }}
