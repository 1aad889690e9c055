{{- define "tokentail.name" -}}
{{ .Values.nameOverride | default .Chart.Name | trunc 63 | trimSuffix "-" }}
{{- end }}

{{/* Short enough that pod names, which are cut at 58 characters, keep "-exporter-" whole. */}}
{{- define "tokentail.fullname" -}}
{{- $name := include "tokentail.name" . }}
{{- $full := ternary .Release.Name (printf "%s-%s" .Release.Name $name) (contains $name .Release.Name) }}
{{- .Values.fullnameOverride | default $full | trunc 48 | trimSuffix "-" }}
{{- end }}

{{/* A StatefulSet whose name is over 52 characters can create no pod. */}}
{{- define "tokentail.statefulSet" -}}
{{ include "tokentail.fullname" . | trunc 45 | trimSuffix "-" }}-ingest
{{- end }}

{{- define "tokentail.selectorLabels" -}}
app.kubernetes.io/name: {{ include "tokentail.name" . | quote }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "tokentail.labels" -}}
{{ include "tokentail.selectorLabels" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ printf "%s-%s" .Chart.Name .Chart.Version | replace "+" "_" }}
{{- end }}

{{- define "tokentail.serviceAccount" -}}
{{ .Values.serviceAccount.name | default (ternary (include "tokentail.fullname" .) "default" .Values.serviceAccount.create) }}
{{- end }}

{{/* Namespace, labels and annotations of an object that another program picks up. Takes (root, its values). */}}
{{- define "tokentail.addonMetadata" -}}
{{- $root := index . 0 }}
{{- $addon := index . 1 -}}
namespace: {{ $addon.namespace | default $root.Release.Namespace | quote }}
labels:
  {{- merge (dict) ($addon.labels | default dict) (include "tokentail.labels" $root | fromYaml) | toYaml | nindent 2 }}
{{- with $addon.annotations }}
annotations:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}
