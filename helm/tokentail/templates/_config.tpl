{{/* The kubelet keeps a container's logs in NAMESPACE_POD_UID/CONTAINER. Takes (root, a pod selector). */}}
{{- define "tokentail.podLogs" -}}
{{- $pod := index . 1 -}}
{{ (index . 0).Values.ingest.podLogsPath }}/{{ $pod.namespace | default "*" }}_{{ $pod.name | default "*" }}_*/{{ $pod.container | default "*" }}
{{- end }}

{{/* Not empty if the agents read topics in place of files. */}}
{{- define "tokentail.readsTopics" -}}
{{- if (.Values.ingest.fromKafka | default dict).topics }}true{{ end }}
{{- end }}

{{/* The config file of the agents that read topics. */}}
{{- define "tokentail.topicConfig" -}}
{{- if .Values.ingest.extraHostPaths }}
  {{- fail "Agents that read ingest.fromKafka.topics mount no host paths: read ingest.extraHostPaths with a second release that has exporter.enabled=false." }}
{{- end }}
{{- $sources := list }}
{{- range .Values.ingest.fromKafka.topics }}
  {{- $source := merge (dict "kafka-topic" .name) (omit . "name" "bootstrapServers" "existingSecret" "secretKey") }}
  {{- with .bootstrapServers }}
    {{- $_ := set $source "bootstrap-servers" . }}
  {{- end }}
  {{- if .existingSecret }}
    {{- $_ := set $source "kafka-config" (printf "/etc/tokentail/topics/%s/%s" .existingSecret (.secretKey | default "client.properties")) }}
  {{- end }}
  {{- $sources = append $sources $source }}
{{- end }}
{{- merge (dict "topic" .Values.kafka.topic "sources" $sources) (.Values.ingest.options | default dict) | toYaml }}
{{- end }}

{{/* The config file of the agent on each node. */}}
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
  {{- fail "The agent has nothing to read: list pods in ingest.pods, folders in ingest.extraHostPaths or topics in ingest.fromKafka.topics, or set ingest.enabled=false." }}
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
