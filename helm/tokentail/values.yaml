# No image is published: build the project's Dockerfile and push it where your nodes can pull it.
image:
  repository: tokentail
  # Empty: the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

nameOverride: ""
fullnameOverride: ""

kafka:
  # Required, such as kafka.kafka.svc:9092. Separate several with commas.
  bootstrapServers: ""
  # Clusters that share a Kafka take a topic each.
  topic: tokentail.events
  # A Secret with Kafka client properties (TLS, SASL). All of its keys are mounted in
  # /etc/tokentail/kafka, so the properties can name a certificate kept beside them.
  existingSecret: ""
  # The key of that Secret that holds the properties.
  secretKey: client.properties
  # The Secrets that Strimzi makes, in place of existingSecret. They must be in this release's namespace.
  strimzi:
    # The cluster's CA, such as my-cluster-cluster-ca-cert. Empty: the listener has no TLS.
    caSecret: ""
    # The Secret of a KafkaUser, and its kind of authentication: tls or scram-sha-512.
    userSecret: ""
    authentication: tls
  # Jars for the class path of the agent and the exporter, such as MSK IAM's login module. Setting
  # either value mounts a volume of jars in both.
  plugins:
    # Containers that put jars in /plugins, where the volume is mounted for them:
    #   - {name: msk-iam, image: example.com/msk-iam:2, command: [cp, /aws-msk-iam-auth.jar, /plugins/]}
    initContainers: []
    # The volume's source, such as {persistentVolumeClaim: {claimName: jars}}. Empty: an emptyDir.
    volume: {}

# One agent on each node, or with fromKafka, a few agents that read what a log shipper collects.
ingest:
  enabled: true
  # The containers whose logs are read. namespace, name and container are globs, "*" if left out.
  # An entry may also set model, labels, format, origin and probe. With a selector, such as app=chat,
  # only the pods with those labels are read, and probe and metrics can use their addresses:
  #   - {selector: app=chat, metrics: "http://{pod_ip}:8000/metrics"}
  pods:
    - namespace: "*"
  # The containers left out. This release's own pods always are.
  excludePods:
    - namespace: kube-system
  podLogsPath: /var/log/pods
  # Other folders of the node, mounted read-only at the same path:
  #   - path: /data/benchmarks
  #     files: ["**/*.jsonl"]    # globs below path. Left out: every file. Empty: mount only.
  #     labels: {team: perf}     # also server, model, timezone, bare-unit, format, origin, probe
  extraHostPaths: []
  # Pods to watch by their metrics alone. With any here, there is no DaemonSet and no host path, but one
  # agent, which has the podSecurityContext of fromKafka. An entry may also set namespace, container, model and labels:
  #   - {selector: app=chat, metrics: "http://{pod_ip}:8000/metrics"}
  scrape: []
  # With a topic here, the agents are a StatefulSet with no host paths, in place of the DaemonSet.
  # pods, excludePods, podLogsPath, podSecurityContext and maxUnavailable then do not apply.
  fromKafka:
    # Topics on which a shipper such as Fluent Bit or Vector puts log lines:
    #   - name: logs
    #     bootstrapServers: logs.kafka.svc:9092   # if it is not on kafka.bootstrapServers
    #     existingSecret: logs-client             # mounted in /etc/tokentail/topics/logs-client
    #     secretKey: client.properties
    #     labels: {team: search}    # also server, model, timezone, bare-unit, origin, format
    topics: []
    # The agents share the topics' partitions between them.
    replicas: 1
    podSecurityContext:
      runAsNonRoot: true
      runAsUser: 10001
      runAsGroup: 10001
      fsGroup: 10001
      seccompProfile: {type: RuntimeDefault}
  # Lines older than this when a file is first seen are history: they are kept for replay and
  # raise no alert, so installing pages nobody.
  backfillOlder: 15m
  # Other options of `tokentail ingest`, as in the config file, such as {max-files: 20000}.
  options: {}
  javaOpts: ""
  extraEnv: []
  extraVolumes: []
  extraVolumeMounts: []
  # The limit leaves room for the launcher's largest heap, 256 MiB.
  resources:
    requests: {cpu: 100m, memory: 160Mi}
    limits: {memory: 448Mi}
  # Container logs belong to root, and some runtimes let nobody else read them. Without
  # capabilities, root can read only what file modes allow.
  podSecurityContext:
    runAsUser: 0
    runAsGroup: 0
    # Where SELinux is enforced, as on OpenShift, RHEL and Fedora CoreOS, add:
    # seLinuxOptions: {type: container_logreader_t}
    seccompProfile: {type: RuntimeDefault}
  securityContext:
    allowPrivilegeEscalation: false
    readOnlyRootFilesystem: true
    capabilities: {drop: [ALL]}
  tolerations:
    - {key: nvidia.com/gpu, operator: Exists}
    - {key: amd.com/gpu, operator: Exists}
    - {key: google.com/tpu, operator: Exists}
    - {key: aws.amazon.com/neuron, operator: Exists}
  nodeSelector:
    kubernetes.io/os: linux
  affinity: {}
  priorityClassName: ""
  podAnnotations: {}
  podLabels: {}
  maxUnavailable: 25%

exporter:
  enabled: true
  # Replicas share the hosts between them, up to one replica for each partition of the topic.
  replicas: 1
  # Other options of `tokentail export`, as in the config file, such as {idle-after: 60s}.
  options: {}
  javaOpts: ""
  extraEnv: []
  extraVolumes: []
  extraVolumeMounts: []
  # The limit leaves room for the launcher's largest heap, 512 MiB.
  resources:
    requests: {cpu: 100m, memory: 256Mi}
    limits: {memory: 768Mi}
  podSecurityContext:
    runAsNonRoot: true
    runAsUser: 10001
    runAsGroup: 10001
    fsGroup: 10001
    seccompProfile: {type: RuntimeDefault}
  securityContext:
    allowPrivilegeEscalation: false
    readOnlyRootFilesystem: true
    capabilities: {drop: [ALL]}
  tolerations: []
  nodeSelector:
    kubernetes.io/os: linux
  affinity: {}
  priorityClassName: ""
  podAnnotations: {}
  podLabels: {}

# The thresholds by which the exporter judges servers; see docs/detector.md. `match` holds globs on
# labels. For each key, the first matching entry that sets it wins:
#   - match: {model: "code-*"}
#     slow-ratio: 0.6          # slow under this share of the expected speed
#     min-speed: 5             # tokens/s for each request
#     max-queue-wait: 2m
#     max-ttft: 20s
#     max-start: 1h
#     peers-by: [model, gpu]   # the labels that peers share
#   - match: {team: batch}
#     ignore: [slow, decay]    # kinds of incident, or any
#     until: 2026-03-02T08:00:00Z
objectives: []

# Where the exporter itself sends a message when an incident opens and ends; see docs/notifications.md.
# A URL is a secret, so each is read from a Secret. Set exporter.options.page-url for the messages' link.
#   - existingSecret: slack-webhook
#     secretKey: url           # the default
#     format: slack            # also severity and match
notify: []

service:
  type: ClusterIP
  port: 9477
  annotations: {}

# The account has no role and its token is not mounted, unless pods are found by a selector. The agents may
# then list and watch pods, and nothing else.
serviceAccount:
  create: true
  name: ""
  annotations: {}

# For the Prometheus Operator. kube-prometheus-stack picks up only objects that carry its release
# name: set labels to {release: NAME}, here and under prometheusRule.
serviceMonitor:
  enabled: false
  namespace: ""
  labels: {}
  interval: 15s
  scrapeTimeout: 10s
  relabelings: []
  metricRelabelings: []

# These apply to both prometheusRule and grafanaAlerts.
alerts:
  # Where a browser finds your copy of docs/alerts.md. Each alert links to its section there.
  runbookUrl: ""
  # Where a browser finds Grafana, for each alert's link to its dashboard.
  grafanaUrl: ""
  # Changes to single alerts, by name. A severity is critical, warning or info:
  #   LlmServerIdleWhilePeersBusy: {enabled: false}
  #   LlmServerOverloaded: {severity: critical}
  rules: {}

prometheusRule:
  enabled: false
  namespace: ""
  labels: {}

# ConfigMaps for Grafana's sidecar. Grafana's chart needs sidecar.dashboards.enabled, and looks only
# in its own namespace unless sidecar.dashboards.searchNamespace is set.
dashboards:
  enabled: false
  namespace: ""
  labels:
    grafana_dashboard: "1"
  annotations: {}

# The same rules for Grafana alerting. With prometheusRule on as well, each alert comes twice.
# Grafana must be 12.1.2 or later. Its chart needs sidecar.alerts.enabled, and looks only in its own
# namespace unless sidecar.alerts.searchNamespace is set.
grafanaAlerts:
  enabled: false
  namespace: ""
  labels:
    grafana_alert: "1"
  annotations: {}
  datasourceUid: prometheus
