{{- if .Values.grafanaAlerts.enabled }}
{{- $file := include "tokentail.rules" (list . "files/grafana-rules.yml") | fromYaml }}
{{- range $file.groups }}
  {{- range .rules }}
    {{- range .data }}
      {{- if ne .datasourceUid "__expr__" }}
        {{- $_ := set . "datasourceUid" $.Values.grafanaAlerts.datasourceUid }}
        {{- with .model.datasource }}
          {{- $_ := set . "uid" $.Values.grafanaAlerts.datasourceUid }}
        {{- end }}
      {{- end }}
    {{- end }}
  {{- end }}
{{- end -}}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "tokentail.fullname" . }}-grafana-alerts
  {{- include "tokentail.addonMetadata" (list . .Values.grafanaAlerts) | nindent 2 }}
data:
  tokentail-rules.yml: |
    {{- toYaml $file | nindent 4 }}
{{- end }}
