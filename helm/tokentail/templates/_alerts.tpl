{{/*
A file of alert rules with the values under `alerts` applied. Takes (root, the file's path).
Prometheus's rules are named by `alert`, and Grafana's by `title`.
*/}}
{{- define "tokentail.rules" -}}
{{- $root := index . 0 }}
{{- $alerts := $root.Values.alerts | default dict }}
{{- $file := $root.Files.Get (index . 1) | fromYaml }}
{{- $groups := list }}
{{- range $group := $file.groups }}
  {{- $kept := list }}
  {{- range $rule := $group.rules }}
    {{- $change := get ($alerts.rules | default dict) ($rule.alert | default $rule.title) | default dict }}
    {{- with $change.severity }}
      {{- $_ := set $rule.labels "severity" . }}
    {{- end }}
    {{- $links := $rule.annotations }}
    {{- with $alerts.runbookUrl }}
      {{- $_ := set $links "runbook_url" (print . (regexFind "#.*" $links.runbook_url)) }}
    {{- end }}
    {{- with $alerts.grafanaUrl }}
      {{- $_ := set $links "dashboard_url" (print (trimSuffix "/" .) (regexFind "/d/tokentail-.*" $links.dashboard_url)) }}
    {{- end }}
    {{- if dig "enabled" true $change }}
      {{- $kept = append $kept $rule }}
    {{- else if $rule.uid }}
      {{- /* Grafana keeps a rule that it has once loaded until a file deletes it. */}}
      {{- $_ := set $file "deleteRules" (append ($file.deleteRules | default list) (dict "orgId" 1 "uid" $rule.uid)) }}
    {{- end }}
  {{- end }}
  {{- if $kept }}
    {{- $groups = append $groups (set $group "rules" $kept) }}
  {{- end }}
{{- end }}
{{- set $file "groups" $groups | toYaml }}
{{- end }}

{{/* Fails on a name under alerts.rules that no rule has. */}}
{{- define "tokentail.checkAlertNames" -}}
{{- $names := list }}
{{- range (.Files.Get "files/rules.yml" | fromYaml).groups }}
  {{- range .rules }}
    {{- $names = append $names .alert }}
  {{- end }}
{{- end }}
{{- range $name, $_ := (.Values.alerts | default dict).rules }}
  {{- if not (has $name $names) }}
    {{- fail (printf "alerts.rules.%s: there is no such alert. The alerts are %s." $name (sortAlpha $names | join ", ")) }}
  {{- end }}
{{- end }}
{{- end }}
