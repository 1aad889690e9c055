{{- include "tokentail.checkAlertNames" . }}
{{- if .Values.prometheusRule.enabled -}}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "tokentail.fullname" . }}
  {{- include "tokentail.addonMetadata" (list . .Values.prometheusRule) | nindent 2 }}
spec:
  {{- include "tokentail.rules" (list . "files/rules.yml") | nindent 2 }}
{{- end }}
