{{/*
The pod of the agent or the exporter. Takes a dict:
  root, component (its key in the values), config (its config file), args, and optionally
  hostPaths, annotations, security (in place of its podSecurityContext), secrets (as FOLDER/NAME, mounted below /etc/tokentail), needsPodName
*/}}
{{- define "tokentail.pod" -}}
{{- $values := .root.Values }}
{{- $own := get $values .component }}
{{- $kafka := $values.kafka }}
{{- $plugins := $kafka.plugins | default dict }}
{{- $hasPlugins := or $plugins.initContainers $plugins.volume }}
{{- $strimzi := include "tokentail.strimziProperties" .root }}
{{- $secrets := .secrets | default list }}
{{- range pick ($kafka.strimzi | default dict) "caSecret" "userSecret" }}
  {{- if . }}
    {{- $secrets = append $secrets (printf "strimzi/%s" .) }}
  {{- end }}
{{- end }}
{{- $servers := required "kafka.bootstrapServers is not set. The chart installs no broker: name yours, as in --set kafka.bootstrapServers=kafka.kafka.svc:9092" $kafka.bootstrapServers -}}
metadata:
  labels:
    {{- include "tokentail.labels" .root | nindent 4 }}
    app.kubernetes.io/component: {{ .component }}
    {{- with $own.podLabels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
  annotations:
    checksum/config: {{ sha256sum (print .config $strimzi) | quote }}
    {{- with merge (dict) ($own.podAnnotations | default dict) (.annotations | default dict) }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  serviceAccountName: {{ include "tokentail.serviceAccount" .root }}
  automountServiceAccountToken: {{ and (eq .component "ingest") (not (empty (include "tokentail.watchesPods" .root))) }}
  # A Service named tokentail would inject TOKENTAIL_* variables, which the program reads as options.
  enableServiceLinks: false
  {{- with $values.imagePullSecrets }}
  imagePullSecrets:
    {{- toYaml . | nindent 4 }}
  {{- end }}
  {{- range $key := list "priorityClassName" "nodeSelector" "affinity" "tolerations" }}
  {{- with get $own $key }}
  {{- dict $key . | toYaml | nindent 2 }}
  {{- end }}
  {{- end }}
  securityContext:
    {{- toYaml (.security | default $own.podSecurityContext) | nindent 4 }}
  {{- with $plugins.initContainers }}
  initContainers:
    {{- range . }}
    {{- $container := deepCopy . }}
    {{- $_ := set $container "volumeMounts" (append (.volumeMounts | default list) (dict "name" "plugins" "mountPath" "/plugins")) }}
    {{- $_ := set $container "securityContext" (.securityContext | default $own.securityContext) }}
    {{- list $container | toYaml | nindent 4 }}
    {{- end }}
  {{- end }}
  containers:
    - name: {{ .component }}
      image: "{{ $values.image.repository }}:{{ $values.image.tag | default .root.Chart.AppVersion }}"
      imagePullPolicy: {{ $values.image.pullPolicy }}
      args:
        {{- toYaml .args | nindent 8 }}
        - {{ printf "--bootstrap-servers=%s" $servers | quote }}
        {{- if $kafka.existingSecret }}
        - --kafka-config=/etc/tokentail/kafka/{{ $kafka.secretKey }}
        {{- else if $strimzi }}
        - --kafka-config=/etc/tokentail/config/strimzi.properties
        {{- end }}
        - --config=/etc/tokentail/config/tokentail.yml
        - --listen=0.0.0.0:9477
      env:
        - name: NODE_NAME
          valueFrom:
            fieldRef: {fieldPath: spec.nodeName}
        {{- if .needsPodName }}
        - name: POD_NAME
          valueFrom:
            fieldRef: {fieldPath: metadata.name}
        {{- end }}
        {{- with $own.javaOpts }}
        - name: JAVA_OPTS
          value: {{ quote . }}
        {{- end }}
        {{- if $hasPlugins }}
        - {name: TOKENTAIL_CLASSPATH, value: /plugins}
        {{- end }}
        {{- with $own.extraEnv }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      ports:
        - {name: http, containerPort: 9477}
      # /healthz does not depend on Kafka, so an outage restarts nothing.
      startupProbe:
        httpGet: {path: /healthz, port: http}
        periodSeconds: 2
        timeoutSeconds: 2
        failureThreshold: 60
      livenessProbe:
        httpGet: {path: /healthz, port: http}
        periodSeconds: 20
        timeoutSeconds: 5
      readinessProbe:
        httpGet: {path: /readyz, port: http}
        periodSeconds: 5
        timeoutSeconds: 5
      resources:
        {{- toYaml $own.resources | nindent 8 }}
      securityContext:
        {{- toYaml $own.securityContext | nindent 8 }}
      terminationMessagePolicy: FallbackToLogsOnError
      volumeMounts:
        - {name: config, mountPath: /etc/tokentail/config, readOnly: true}
        # Kafka's compression libraries unpack their native code here.
        - {name: tmp, mountPath: /tmp}
        {{- if $kafka.existingSecret }}
        - {name: kafka, mountPath: /etc/tokentail/kafka, readOnly: true}
        {{- end }}
        {{- if $hasPlugins }}
        - {name: plugins, mountPath: /plugins, readOnly: true}
        {{- end }}
        {{- range $index, $secret := uniq $secrets }}
        - {name: secret-{{ $index }}, mountPath: /etc/tokentail/{{ $secret }}, readOnly: true}
        {{- end }}
        {{- with $own.extraVolumeMounts }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
        {{- range $index, $path := .hostPaths }}
        - name: host-{{ $index }}
          mountPath: {{ quote $path }}
          readOnly: true
          mountPropagation: HostToContainer
        {{- end }}
  volumes:
    - name: config
      configMap:
        name: {{ include "tokentail.fullname" .root }}-{{ .component }}
    - name: tmp
      emptyDir: {sizeLimit: 64Mi}
    {{- with $kafka.existingSecret }}
    - name: kafka
      secret:
        secretName: {{ quote . }}
        defaultMode: 288 # r--r-----
    {{- end }}
    {{- range $index, $secret := uniq $secrets }}
    - name: secret-{{ $index }}
      secret:
        secretName: {{ base $secret | quote }}
        defaultMode: 288
    {{- end }}
    {{- with $own.extraVolumes }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
    {{- if $hasPlugins }}
    - name: plugins
      {{- $plugins.volume | default (dict "emptyDir" dict) | toYaml | nindent 6 }}
    {{- end }}
    {{- range $index, $path := .hostPaths }}
    - name: host-{{ $index }}
      hostPath:
        path: {{ quote $path }}
    {{- end }}
{{- end }}
