{{/* The kubelet keeps a container's logs in NAMESPACE_POD_UID/CONTAINER. Takes (root, a pod selector). */}}
{{- define "tokentail.podLogs" -}}
{{- $pod := index . 1 -}}
{{ (index . 0).Values.ingest.podLogsPath }}/{{ $pod.namespace | default "*" }}_{{ $pod.name | default "*" }}_*/{{ $pod.container | default "*" }}
{{- end }}

{{/* Not empty if the agents read topics or metrics in place of files. */}}
{{- define "tokentail.readsNoFiles" -}}
{{- if or (.Values.ingest.fromKafka | default dict).topics .Values.ingest.scrape }}true{{ end }}
{{- end }}

{{/* Not empty if the agents find pods through the API server. */}}
{{- define "tokentail.watchesPods" -}}
{{- $entries := ternary .Values.ingest.pods .Values.ingest.scrape (empty (include "tokentail.readsNoFiles" .)) }}
{{- range $entries }}{{ if and .selector $.Values.ingest.enabled }}true{{ end }}{{ end }}
{{- end }}

{{/* The config file of the agents that read topics or metrics. */}}
{{- define "tokentail.topicConfig" -}}
{{- if .Values.ingest.extraHostPaths }}
  {{- fail "Agents that read ingest.fromKafka.topics mount no host paths: read ingest.extraHostPaths with a second release that has exporter.enabled=false." }}
{{- end }}
{{- $sources := list }}
{{- if and .Values.ingest.scrape (gt (int .Values.ingest.fromKafka.replicas) 1) }}
  {{- fail "Each agent would scrape every pod: set ingest.fromKafka.replicas=1, or move ingest.scrape to a second release that has exporter.enabled=false." }}
{{- end }}
{{- range .Values.ingest.scrape }}
  {{- $source := omit . "selector" "namespace" "container" }}
  {{- if .selector }}
    {{- $_ := set $source "kubernetes" (pick . "selector" "namespace" "container") }}
  {{- end }}
  {{- $sources = append $sources $source }}
{{- end }}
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
  {{- $source := merge (dict "paths" $paths "exclude" $exclude) (pick . "model" "labels" "probe" "metrics" "format" "origin") }}
  {{- if .selector }}
    {{- $_ := set $source "kubernetes" (pick . "selector") }}
    {{- if regexMatch "^[a-z0-9-]+$" (.container | default "") }}
      {{- $_ := set $source.kubernetes "container" .container }}
    {{- end }}
  {{- end }}
  {{- $sources = append $sources $source }}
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
{{- $receivers := list }}
{{- range .Values.notify }}
  {{- $file := printf "/etc/tokentail/notify/%s/%s" .existingSecret (.secretKey | default "url") }}
  {{- $receivers = append $receivers (merge (dict "url-file" $file) (omit . "existingSecret" "secretKey")) }}
{{- end }}
{{- with $receivers }}
  {{- $_ := set $config "notify" . }}
{{- end }}
{{- merge $config (.Values.exporter.options | default dict) | toYaml }}
{{- end }}

{{/* A component's ConfigMap. Takes (root, component, its config file). */}}
{{- define "tokentail.configMap" -}}
{{- $root := index . 0 -}}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "tokentail.fullname" $root }}-{{ index . 1 }}
  namespace: {{ $root.Release.Namespace | quote }}
  labels:
    {{- include "tokentail.labels" $root | nindent 4 }}
data:
  tokentail.yml: |
    {{- index . 2 | nindent 4 }}
  {{- with include "tokentail.strimziProperties" $root }}
  strimzi.properties: |
    {{- . | nindent 4 }}
  {{- end }}
{{- end }}

{{/* Client properties for Strimzi's Secrets, or nothing. Kafka's client reads the passwords from the mounted files. */}}
{{- define "tokentail.strimziProperties" -}}
{{- $strimzi := .Values.kafka.strimzi | default dict }}
{{- $scram := and $strimzi.userSecret (eq ($strimzi.authentication | default "tls") "scram-sha-512") }}
{{- if or $strimzi.caSecret $strimzi.userSecret }}
{{- if .Values.kafka.existingSecret }}
  {{- fail "Set either kafka.existingSecret or kafka.strimzi, not both." }}
{{- end -}}
config.providers=dir
config.providers.dir.class=org.apache.kafka.common.config.provider.DirectoryConfigProvider
security.protocol={{ if not $scram }}SSL{{ else if $strimzi.caSecret }}SASL_SSL{{ else }}SASL_PLAINTEXT{{ end }}
{{- if $strimzi.caSecret }}
ssl.truststore.type=PEM
ssl.truststore.location=/etc/tokentail/strimzi/{{ $strimzi.caSecret }}/ca.crt
{{- end }}
{{- if $scram }}
sasl.mechanism=SCRAM-SHA-512
sasl.jaas.config=${dir:/etc/tokentail/strimzi/{{ $strimzi.userSecret }}:sasl.jaas.config}
{{- else if $strimzi.userSecret }}
ssl.keystore.type=PKCS12
ssl.keystore.location=/etc/tokentail/strimzi/{{ $strimzi.userSecret }}/user.p12
ssl.keystore.password=${dir:/etc/tokentail/strimzi/{{ $strimzi.userSecret }}:user.password}
{{- end }}
{{- end }}
{{- end }}
