# tokentail's alert rules, for Prometheus 2.42 or later. docs/alerts.md is their runbook.
# grafana-rules.yml is generated from this file.
#
# The exporter judges each server, so its thresholds are `objectives` in the exporter's config file.
# Two external labels of Prometheus set the bases of the links: tokentail_runbook_url and
# tokentail_grafana_url.
#
# Every rule keeps to these habits:
# - `without (job, instance, pod)` drops the labels that name the exporter, so that an alert
#   survives a restart or a rebalance. A source's own labels stay, for routing.
# - `tokentail_*` series only ever hold an `Llm*` alert back, with `unless`: a replay has none.
# - No rule reads a recording rule or ALERTS, and none fires with the value 0: Grafana runs them too.
groups:
  # Each rule here fires while an incident is open:
  # - llm_incident_info is llm_incident_active with one more label, `summary`, the incident's
  #   sentence. `or` prefers it, and still fires if a scrape drops it.
  # - `summary: ""` removes that label from the alert once the annotations have read it.
  # - In a rebalance, two exporters can word one incident differently. `topk` picks one, since two
  #   results with the same labels would fail the whole rule.
  # - An agent that works off a backlog passes through old incidents, hence the test of its lag.
  # - Most have no `for`, because the exporter has waited already. `keep_firing_for` bridges its restart.
  - name: tokentail-incidents
    interval: 10s
    rules:
      - alert: LlmThroughputDrop
        expr: |
          topk without (summary) (1, max without (job, instance, pod, kind) (
            llm_incident_info{kind="slow"} or ignoring (summary) llm_incident_active{kind="slow"}
          ))
          unless on (host) max_over_time(tokentail_agent_lag_bytes[3m]) > 1e6
        keep_firing_for: 2m
        labels: {severity: critical, summary: ""}
        annotations:
          summary: '{{ $labels.server }}{{ with $labels.worker }} ({{ . }}){{ end }} on {{ $labels.host }} is slow{{ with $labels.summary }}. {{ . }}{{ end }}'
          description: Its load does not explain it. Look for KV cache pressure, a throttled GPU or a changed setting.
          runbook: docs/alerts.md#llmthroughputdrop
          runbook_url: '{{ or $externalLabels.tokentail_runbook_url "docs/alerts.md" }}#llmthroughputdrop'
          dashboard_url: '{{ or $externalLabels.tokentail_grafana_url "http://localhost:3000" }}/d/tokentail-server?var-host={{ urlquery $labels.host }}&var-server={{ urlquery $labels.server }}'

      - alert: LlmThroughputDecay
        expr: |
          topk without (summary) (1, max without (job, instance, pod, kind) (
            llm_incident_info{kind="decay"} or ignoring (summary) llm_incident_active{kind="decay"}
          ))
          unless on (host) max_over_time(tokentail_agent_lag_bytes[3m]) > 1e6
        keep_firing_for: 2m
        labels: {severity: warning, summary: ""}
        annotations:
          summary: '{{ $labels.server }}{{ with $labels.worker }} ({{ . }}){{ end }} on {{ $labels.host }} has slowed over hours{{ with $labels.summary }}. {{ . }}{{ end }}'
          description: Look at the speculative accept length and at how long the server has been up.
          runbook: docs/alerts.md#llmthroughputdecay
          runbook_url: '{{ or $externalLabels.tokentail_runbook_url "docs/alerts.md" }}#llmthroughputdecay'
          dashboard_url: '{{ or $externalLabels.tokentail_grafana_url "http://localhost:3000" }}/d/tokentail-server?var-host={{ urlquery $labels.host }}&var-server={{ urlquery $labels.server }}'

      - alert: LlmServerSlowerThanPeers
        expr: |
          topk without (summary) (1, max without (job, instance, pod, kind) (
            llm_incident_info{kind=~"slower_than_peers|slow_rollout"}
            or ignoring (summary) llm_incident_active{kind=~"slower_than_peers|slow_rollout"}
          ))
          unless on (host) max_over_time(tokentail_agent_lag_bytes[3m]) > 1e6
        keep_firing_for: 2m
        labels: {severity: warning, summary: ""}
        annotations:
          summary: '{{ $labels.server }}{{ with $labels.worker }} ({{ . }}){{ end }} on {{ $labels.host }} is slower than its peers{{ with $labels.summary }}. {{ . }}{{ end }}'
          description: Compare its hardware, version and flags with theirs. If it is meant to differ, set peers-by in the objectives.
          runbook: docs/alerts.md#llmserverslowerthanpeers
          runbook_url: '{{ or $externalLabels.tokentail_runbook_url "docs/alerts.md" }}#llmserverslowerthanpeers'
          dashboard_url: '{{ or $externalLabels.tokentail_grafana_url "http://localhost:3000" }}/d/tokentail-server?var-host={{ urlquery $labels.host }}&var-server={{ urlquery $labels.server }}'

      - alert: LlmServerOverloaded
        expr: |
          topk without (summary) (1, max without (job, instance, pod, kind) (
            llm_incident_info{kind="overloaded"} or ignoring (summary) llm_incident_active{kind="overloaded"}
          ))
          unless on (host) max_over_time(tokentail_agent_lag_bytes[3m]) > 1e6
        keep_firing_for: 2m
        labels: {severity: warning, summary: ""}
        annotations:
          summary: '{{ $labels.server }}{{ with $labels.worker }} ({{ . }}){{ end }} on {{ $labels.host }} is overloaded{{ with $labels.summary }}. {{ . }}{{ end }}'
          description: It gets more work than it can do. Add a replica, or have the router send it less.
          runbook: docs/alerts.md#llmserveroverloaded
          runbook_url: '{{ or $externalLabels.tokentail_runbook_url "docs/alerts.md" }}#llmserveroverloaded'
          dashboard_url: '{{ or $externalLabels.tokentail_grafana_url "http://localhost:3000" }}/d/tokentail-server?var-host={{ urlquery $labels.host }}&var-server={{ urlquery $labels.server }}'

      - alert: LlmKvCacheSaturated
        expr: |
          topk without (summary) (1, max without (job, instance, pod, kind) (
            llm_incident_info{kind="cache_full"} or ignoring (summary) llm_incident_active{kind="cache_full"}
          ))
          unless on (host) max_over_time(tokentail_agent_lag_bytes[3m]) > 1e6
        keep_firing_for: 2m
        labels: {severity: warning, summary: ""}
        annotations:
          summary: '{{ $labels.server }}{{ with $labels.worker }} ({{ . }}){{ end }} on {{ $labels.host }} has a full KV cache{{ with $labels.summary }}. {{ . }}{{ end }}'
          description: Add a replica, admit fewer requests, or give the cache more memory.
          runbook: docs/alerts.md#llmkvcachesaturated
          runbook_url: '{{ or $externalLabels.tokentail_runbook_url "docs/alerts.md" }}#llmkvcachesaturated'
          dashboard_url: '{{ or $externalLabels.tokentail_grafana_url "http://localhost:3000" }}/d/tokentail-server?var-host={{ urlquery $labels.host }}&var-server={{ urlquery $labels.server }}'

      - alert: LlmHighTtft
        expr: |
          topk without (summary) (1, max without (job, instance, pod, kind) (
            llm_incident_info{kind="high_ttft"} or ignoring (summary) llm_incident_active{kind="high_ttft"}
          ))
          unless on (host) max_over_time(tokentail_agent_lag_bytes[3m]) > 1e6
        keep_firing_for: 2m
        labels: {severity: warning, summary: ""}
        annotations:
          summary: '{{ $labels.server }} on {{ $labels.host }} is late with first tokens{{ with $labels.summary }}. {{ . }}{{ end }}'
          description: Long queue times mean too little capacity. Short ones mean long prompts or a cold prefix cache.
          runbook: docs/alerts.md#llmhighttft
          runbook_url: '{{ or $externalLabels.tokentail_runbook_url "docs/alerts.md" }}#llmhighttft'
          dashboard_url: '{{ or $externalLabels.tokentail_grafana_url "http://localhost:3000" }}/d/tokentail-server?var-host={{ urlquery $labels.host }}&var-server={{ urlquery $labels.server }}'

      - alert: LlmRequestsFailing
        expr: |
          topk without (summary) (1, max without (job, instance, pod, kind) (
            llm_incident_info{kind="failing"} or ignoring (summary) llm_incident_active{kind="failing"}
          ))
          unless on (host) max_over_time(tokentail_agent_lag_bytes[3m]) > 1e6
        keep_firing_for: 2m
        labels: {severity: critical, summary: ""}
        annotations:
          summary: '{{ $labels.server }} on {{ $labels.host }} is failing requests{{ with $labels.summary }}. {{ . }}{{ end }}'
          description: Counted from request records, or else from POST requests that got a 5xx status. The server's log has the errors.
          runbook: docs/alerts.md#llmrequestsfailing
          runbook_url: '{{ or $externalLabels.tokentail_runbook_url "docs/alerts.md" }}#llmrequestsfailing'
          dashboard_url: '{{ or $externalLabels.tokentail_grafana_url "http://localhost:3000" }}/d/tokentail-server?var-host={{ urlquery $labels.host }}&var-server={{ urlquery $labels.server }}'

      - alert: LlmServerStalled
        expr: |
          topk without (summary) (1, max without (job, instance, pod, kind) (
            llm_incident_info{kind="stalled"} or ignoring (summary) llm_incident_active{kind="stalled"}
          ))
        for: 90s
        keep_firing_for: 2m
        labels: {severity: critical, summary: ""}
        annotations:
          summary: '{{ $labels.server }} on {{ $labels.host }} has stalled{{ with $labels.summary }}. {{ . }}{{ end }}'
          description: Health checks often still pass. Take it out of the router, save a stack dump, and restart it.
          runbook: docs/alerts.md#llmserverstalled
          runbook_url: '{{ or $externalLabels.tokentail_runbook_url "docs/alerts.md" }}#llmserverstalled'
          dashboard_url: '{{ or $externalLabels.tokentail_grafana_url "http://localhost:3000" }}/d/tokentail-server?var-host={{ urlquery $labels.host }}&var-server={{ urlquery $labels.server }}'

      - alert: LlmServerUnhealthy
        expr: |
          topk without (summary) (1, max without (job, instance, pod, kind) (
            llm_incident_info{kind="unhealthy"} or ignoring (summary) llm_incident_active{kind="unhealthy"}
          ))
          unless on (host) tokentail_agent_lag_bytes > 1e6
        for: 2m
        keep_firing_for: 2m
        labels: {severity: warning, summary: ""}
        annotations:
          summary: '{{ $labels.server }} on {{ $labels.host }} is unhealthy{{ with $labels.summary }}. {{ . }}{{ end }}'
          description: A very long prefill can cause this. If it does not clear, treat it as a stall.
          runbook: docs/alerts.md#llmserverunhealthy
          runbook_url: '{{ or $externalLabels.tokentail_runbook_url "docs/alerts.md" }}#llmserverunhealthy'
          dashboard_url: '{{ or $externalLabels.tokentail_grafana_url "http://localhost:3000" }}/d/tokentail-server?var-host={{ urlquery $labels.host }}&var-server={{ urlquery $labels.server }}'

      - alert: LlmServerStuckStarting
        expr: |
          topk without (summary) (1, max without (job, instance, pod, kind) (
            llm_incident_info{kind="stuck_starting"} or ignoring (summary) llm_incident_active{kind="stuck_starting"}
          ))
          unless on (host) max_over_time(tokentail_agent_lag_bytes[3m]) > 1e6
        keep_firing_for: 2m
        labels: {severity: warning, summary: ""}
        annotations:
          summary: '{{ $labels.server }} on {{ $labels.host }} is stuck in its start{{ with $labels.summary }}. {{ . }}{{ end }}'
          description: Its last lines say what it waits for. If its starts are this slow, raise max-start in the objectives.
          runbook: docs/alerts.md#llmserverstuckstarting
          runbook_url: '{{ or $externalLabels.tokentail_runbook_url "docs/alerts.md" }}#llmserverstuckstarting'
          dashboard_url: '{{ or $externalLabels.tokentail_grafana_url "http://localhost:3000" }}/d/tokentail-server?var-host={{ urlquery $labels.host }}&var-server={{ urlquery $labels.server }}'

      - alert: LlmServerSilent
        expr: |
          topk without (summary) (1, max without (job, instance, pod, kind) (
            llm_incident_info{kind="silent"} or ignoring (summary) llm_incident_active{kind="silent"}
          ))
        for: 90s
        keep_firing_for: 2m
        labels: {severity: warning, summary: ""}
        annotations:
          summary: '{{ $labels.server }} on {{ $labels.host }} is silent{{ with $labels.summary }}. {{ . }}{{ end }}'
          description: Check that the node's log shipper runs. If it does, treat this as a stall.
          runbook: docs/alerts.md#llmserversilent
          runbook_url: '{{ or $externalLabels.tokentail_runbook_url "docs/alerts.md" }}#llmserversilent'
          dashboard_url: '{{ or $externalLabels.tokentail_grafana_url "http://localhost:3000" }}/d/tokentail-server?var-host={{ urlquery $labels.host }}&var-server={{ urlquery $labels.server }}'

      # A server can crash and be back between two scrapes, so a recent crash counts too. It has the
      # labels that the open incident had, so the alert carries on when the server comes back.
      - alert: LlmServerCrashed
        expr: |
          topk by (cluster, host, server) (1, max without (job, instance, pod, kind) (
            llm_incident_info{kind="crashed"} or ignoring (summary) llm_incident_active{kind="crashed"}
            or on (cluster, host, server) llm_recent_crash_info
          ))
        keep_firing_for: 1m
        labels: {severity: critical, summary: ""}
        annotations:
          summary: '{{ $labels.server }} on {{ $labels.host }} went down{{ with $labels.summary }}. {{ . }}{{ end }}'
          description: The alert lasts while the server is down, and for 10 minutes if it came straight back. Its log has the traceback.
          runbook: docs/alerts.md#llmservercrashed
          runbook_url: '{{ or $externalLabels.tokentail_runbook_url "docs/alerts.md" }}#llmservercrashed'
          dashboard_url: '{{ or $externalLabels.tokentail_grafana_url "http://localhost:3000" }}/d/tokentail-server?var-host={{ urlquery $labels.host }}&var-server={{ urlquery $labels.server }}'

      - alert: TokentailLogUnrecognised
        expr: |
          topk without (summary) (1, max without (job, instance, pod, kind) (
            llm_incident_info{kind="unrecognised"} or ignoring (summary) llm_incident_active{kind="unrecognised"}
          ))
          unless on (host) max_over_time(tokentail_agent_lag_bytes[3m]) > 1e6
        for: 2m
        keep_firing_for: 2m
        labels: {severity: warning, summary: ""}
        annotations:
          summary: 'The log of {{ $labels.server }} on {{ $labels.host }} is not understood{{ with $labels.summary }}. {{ . }}{{ end }}'
          description: Its speed and load are unwatched. A new version or logging setting has probably changed its lines.
          runbook: docs/alerts.md#tokentaillogunrecognised
          runbook_url: '{{ or $externalLabels.tokentail_runbook_url "docs/alerts.md" }}#tokentaillogunrecognised'
          dashboard_url: '{{ or $externalLabels.tokentail_grafana_url "http://localhost:3000" }}/d/tokentail-server?var-host={{ urlquery $labels.host }}&var-server={{ urlquery $labels.server }}'

      # The value is the share of the serving servers that are slow. A model's only server is left to
      # LlmThroughputDrop, unless it is slower than those that it replaced.
      - alert: LlmModelThroughputDrop
        expr: |
          count by (cluster, model) (group by (cluster, model, host, server) (
            llm_incident_active{kind=~"slow|slow_rollout", model!=""}
            and on (model, host, server) llm_server_state{state="serving"} == 1
            unless on (host) max_over_time(tokentail_agent_lag_bytes[3m]) > 1e6
          ))
          / count by (cluster, model) (group by (cluster, model, host, server) (
            llm_server_state{state="serving"} == 1 unless on (host, server) llm_server_stale
          ))
          * on (cluster, model) group_left (summary) topk by (cluster, model) (1,
            llm_incident_info{kind=~"slow|slow_rollout"} or ignoring (summary) llm_incident_active{kind=~"slow|slow_rollout"}
          )
          > 0.5
          and on (cluster, model) (
            count by (cluster, model) (group by (cluster, model, host, server) (llm_incident_active{kind="slow"})) >= 2
            or llm_incident_active{kind="slow_rollout"}
          )
        keep_firing_for: 2m
        labels: {severity: critical, summary: ""}
        annotations:
          summary: '{{ $value | humanizePercentage }} of the serving servers of {{ $labels.model }} are slow{{ with $labels.summary }}. One of them: {{ . }}{{ end }}'
          description: After a rollout, compare the new version, flags and hardware with the old. Otherwise look for what the servers share.
          runbook: docs/alerts.md#llmmodelthroughputdrop
          runbook_url: '{{ or $externalLabels.tokentail_runbook_url "docs/alerts.md" }}#llmmodelthroughputdrop'
          dashboard_url: '{{ or $externalLabels.tokentail_grafana_url "http://localhost:3000" }}/d/tokentail-fleet?var-model={{ urlquery $labels.model }}'

  - name: tokentail-models
    interval: 1m
    rules:
      # The value is the peers' mean batch. A log that ended over a day ago is a leftover, not a hang.
      - alert: LlmServerIdleWhilePeersBusy
        expr: |
          (max without (job, instance, pod, state) (llm_server_state{state="idle", model!=""}) == 1)
          * on (cluster, model) group_left ()
          avg by (cluster, model) (
            llm_running_requests > 0 and on (host, server) llm_server_state{state="serving"} == 1
            unless on (host, server) llm_server_stale
          )
          >= 4
          unless on (host, server) llm_server_stale
          unless on (host, server) time() - llm_last_event_timestamp_seconds > 86400
          unless on (host) tokentail_agent_lag_bytes > 1e6
        for: 5m
        keep_firing_for: 1m
        labels: {severity: warning}
        annotations:
          summary: '{{ $labels.server }} on {{ $labels.host }} is idle while the other servers of {{ $labels.model }} run {{ $value | printf "%.0f" }} requests each'
          description: It has hung with an empty queue, was killed without a last line, or gets no traffic from the router. Send it a request.
          runbook: docs/alerts.md#llmserveridlewhilepeersbusy
          runbook_url: '{{ or $externalLabels.tokentail_runbook_url "docs/alerts.md" }}#llmserveridlewhilepeersbusy'
          dashboard_url: '{{ or $externalLabels.tokentail_grafana_url "http://localhost:3000" }}/d/tokentail-server?var-host={{ urlquery $labels.host }}&var-server={{ urlquery $labels.server }}'

      # In order: servers were up within the hour; one of them has since failed, or its start drags on;
      # none is up now; no restart is under way; none that was among the last to log is merely out of
      # sight; and the pipeline could have told us. So a model whose servers were all stopped is not down.
      # An old log (llm_server_stale) counts in none of these, whatever state it shows.
      - alert: LlmModelDown
        expr: |
          count by (cluster, model) (group by (cluster, model, host, server) (
            last_over_time((llm_server_state{state=~"serving|idle|paused", model!=""} == 1 unless on (host, server) llm_server_stale)[1h:1m])
          ))
          and on (cluster, model) (
            (
              llm_server_state{state=~"crashed|stalled|unhealthy"} == 1
              unless on (host, server, state) llm_server_state offset 1h == 1
              or llm_server_state{state="starting"} == 1 and on (host, server)
              max_over_time(llm_server_state{state=~"starting|crashed|stalled|unhealthy"}[5m] offset 10m) == 1
            )
            unless on (host, server) llm_server_stale
          )
          unless on (cluster, model) (llm_server_state{state=~"serving|idle|paused"} == 1 unless on (host, server) llm_server_stale)
          unless on (cluster, model) (
            llm_server_state{state="starting"} == 1 unless on (host, server) llm_server_stale
            and on (cluster, model)
            last_over_time((llm_server_state{state=~"serving|idle|paused"} == 1 unless on (host, server) llm_server_stale)[15m:1m])
          )
          unless on (cluster, model) (
            llm_last_event_timestamp_seconds + 600
            > on (cluster, model) group_left ()
            max by (cluster, model) (max_over_time(llm_last_event_timestamp_seconds[1h]) unless on (host, server) llm_server_stale)
            and on (host, server) llm_server_state{state="unknown"} == 1
            unless on (host, server) llm_server_stale
          )
          unless on () (present_over_time(tokentail_agent_up[1h]) unless on () tokentail_agent_up == 1)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: 'No server of {{ $labels.model }} is up, of {{ $value | humanize }} that were in the last hour'
          description: All are stalled, crashed, unhealthy, stopped or gone, or have been starting for 20 minutes. After an hour the model counts as retired.
          runbook: docs/alerts.md#llmmodeldown
          runbook_url: '{{ or $externalLabels.tokentail_runbook_url "docs/alerts.md" }}#llmmodeldown'
          dashboard_url: '{{ or $externalLabels.tokentail_grafana_url "http://localhost:3000" }}/d/tokentail-fleet?var-model={{ urlquery $labels.model }}'

  - name: tokentail-benchmarks
    interval: 2m
    rules:
      # One alert for a kind of run: its worst rate, or if no rate fell, its worst latency. Exporters
      # that have no llm_benchmark_like_runs count like runs within one file.
      - alert: LlmBenchmarkRegression
        expr: |
          (
            topk without (measure) (1,
              1 - (
                max without (job, instance, pod, run) (
                  label_replace({__name__=~"llm_benchmark_.+_tokens_per_second", run="last"}, "measure", "$1", "__name__", "llm_benchmark_(.+)_tokens_per_second")
                )
                /
                max without (job, instance, pod, run) (
                  label_replace({__name__=~"llm_benchmark_.+_tokens_per_second", run="median"}, "measure", "$1", "__name__", "llm_benchmark_(.+)_tokens_per_second")
                )
              ) > 0.15
            )
            or ignoring (measure)
            topk without (measure) (1,
              (
                max without (job, instance, pod, run) (llm_benchmark_latency_seconds{run="last"})
                / max without (job, instance, pod, run) (llm_benchmark_latency_seconds{run="median"} > 0)
              ) - 1 > 0.5
              and max without (job, instance, pod, run) (
                llm_benchmark_latency_seconds{measure="ttft", run="last"} - ignoring (run) llm_benchmark_latency_seconds{run="median"} > 0.025
                or llm_benchmark_latency_seconds{measure="tpot", run="last"} - ignoring (run) llm_benchmark_latency_seconds{run="median"} > 0.003
              )
            )
          )
          and ignoring (measure) max without (job, instance, pod) (llm_benchmark_like_runs or llm_benchmark_runs_total) >= 3
          unless ignoring (measure) max without (job, instance, pod) (llm_benchmark_superseded) == 1
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: 'The last {{ $labels.measure }} {{ if match "ttft|tpot" $labels.measure }}latency{{ else }}rate{{ end }} in {{ $labels.server }}{{ with $labels.tag }} ({{ . }}){{ end }} is {{ $value | humanizePercentage }} {{ if match "ttft|tpot" $labels.measure }}above{{ else }}below{{ end }} the median of like runs'
          description: Like runs share a source, tool, model, tag, workload, concurrency and request rate. Repeat the run, then compare builds.
          runbook: docs/alerts.md#llmbenchmarkregression
          runbook_url: '{{ or $externalLabels.tokentail_runbook_url "docs/alerts.md" }}#llmbenchmarkregression'
          dashboard_url: '{{ or $externalLabels.tokentail_grafana_url "http://localhost:3000" }}/d/tokentail-benchmarks?var-host={{ urlquery $labels.host }}&var-server={{ urlquery $labels.server }}{{ with $labels.tag }}&var-tag={{ urlquery . }}{{ end }}'

  - name: tokentail-pipeline
    interval: 30s
    rules:
      # The next two rules count the same agents: all but those whose machine is gone. A silent agent's
      # machine is gone if kube-state-metrics has stopped listing it, or if the silence has lasted an
      # hour while other agents are heard. It is not gone while kube-state-metrics or node_exporter
      # shows it. The rules work without either.
      #
      # Heartbeats travel through Kafka, so its outage silences every agent at once: one page.
      # An exporter that starts during the outage knows of no agent, and is not ready.
      - alert: TokentailPipelineDown
        expr: |
          1 - avg by (cluster) (
            max by (cluster, host) (tokentail_agent_up) unless on (cluster, host) (
              tokentail_agent_up == 0
              and on (host) (
                label_replace(present_over_time(kube_node_info[2h]) and on (cluster) kube_node_info, "host", "$1", "node", "(.+)")
                or max by (cluster, host) (max_over_time(tokentail_agent_up[1h])) == 0
                and on (cluster, host) present_over_time(tokentail_agent_up[1h] offset 1h)
                and on (cluster) tokentail_agent_up == 1
              )
              unless on (host) label_replace(kube_node_info, "host", "$1", "node", "(.+)")
              unless on (host) label_replace(node_uname_info, "host", "$1", "nodename", "(.+)")
              unless on (host) label_replace(kube_pod_info{created_by_kind="StatefulSet"}, "host", "$1", "pod", "(.+)")
            )
          ) > 0.5
          or 1 - max by (cluster) (tokentail_exporter_ready) == 1
        for: 2m
        keep_firing_for: 1m
        labels: {severity: critical}
        annotations:
          summary: '{{ $value | humanizePercentage }} of the agents are not heard: Kafka is probably unreachable, and no server alert can fire for their hosts'
          description: Agents resume where they stopped once Kafka is back. With a single agent, check that it runs.
          runbook: docs/alerts.md#tokentailpipelinedown
          runbook_url: '{{ or $externalLabels.tokentail_runbook_url "docs/alerts.md" }}#tokentailpipelinedown'
          dashboard_url: '{{ or $externalLabels.tokentail_grafana_url "http://localhost:3000" }}/d/tokentail-pipeline'

      - alert: TokentailAgentSilent
        expr: |
          1 - max without (job, instance, pod) (tokentail_agent_up) == 1
          and on (cluster, host) (
            max by (cluster, host) (tokentail_agent_up) unless on (cluster, host) (
              tokentail_agent_up == 0
              and on (host) (
                label_replace(present_over_time(kube_node_info[2h]) and on (cluster) kube_node_info, "host", "$1", "node", "(.+)")
                or max by (cluster, host) (max_over_time(tokentail_agent_up[1h])) == 0
                and on (cluster, host) present_over_time(tokentail_agent_up[1h] offset 1h)
                and on (cluster) tokentail_agent_up == 1
              )
              unless on (host) label_replace(kube_node_info, "host", "$1", "node", "(.+)")
              unless on (host) label_replace(node_uname_info, "host", "$1", "nodename", "(.+)")
              unless on (host) label_replace(kube_pod_info{created_by_kind="StatefulSet"}, "host", "$1", "pod", "(.+)")
            )
          )
          unless on (cluster) 1 - avg by (cluster) (
            max by (cluster, host) (tokentail_agent_up) unless on (cluster, host) (
              tokentail_agent_up == 0
              and on (host) (
                label_replace(present_over_time(kube_node_info[2h]) and on (cluster) kube_node_info, "host", "$1", "node", "(.+)")
                or max by (cluster, host) (max_over_time(tokentail_agent_up[1h])) == 0
                and on (cluster, host) present_over_time(tokentail_agent_up[1h] offset 1h)
                and on (cluster) tokentail_agent_up == 1
              )
              unless on (host) label_replace(kube_node_info, "host", "$1", "node", "(.+)")
              unless on (host) label_replace(node_uname_info, "host", "$1", "nodename", "(.+)")
              unless on (host) label_replace(kube_pod_info{created_by_kind="StatefulSet"}, "host", "$1", "pod", "(.+)")
            )
          ) > 0.5
          unless on (cluster) max by (cluster) (tokentail_exporter_ready) == 0
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: 'The agent on {{ $labels.host }} has sent no heartbeat for over 3 minutes, so its servers are unwatched'
          description: It did not stop cleanly. The machine may be down, and its servers with it.
          runbook: docs/alerts.md#tokentailagentsilent
          runbook_url: '{{ or $externalLabels.tokentail_runbook_url "docs/alerts.md" }}#tokentailagentsilent'
          dashboard_url: '{{ or $externalLabels.tokentail_grafana_url "http://localhost:3000" }}/d/tokentail-pipeline?var-host={{ urlquery $labels.host }}'

      - alert: TokentailAgentLagging
        expr: |
          max without (job, instance, pod) (tokentail_agent_lag_bytes) > 1e6
          unless on (host) tokentail_agent_up == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: 'The agent on {{ $labels.host }} is {{ $value | humanize1024 }}B behind its files'
          description: Alerts on speed, cache and requests are held back for this host until it catches up.
          runbook: docs/alerts.md#tokentailagentlagging
          runbook_url: '{{ or $externalLabels.tokentail_runbook_url "docs/alerts.md" }}#tokentailagentlagging'
          dashboard_url: '{{ or $externalLabels.tokentail_grafana_url "http://localhost:3000" }}/d/tokentail-pipeline?var-host={{ urlquery $labels.host }}'

      - alert: TokentailBytesLost
        expr: |
          sum without (job, instance, pod) (increase(tokentail_agent_lost_bytes_total[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: 'The agent on {{ $labels.host }} lost about {{ $value | humanize1024 }}B of logs in the last 15 minutes'
          description: Files were removed before they were read. The agent's own log names them.
          runbook: docs/alerts.md#tokentailbyteslost
          runbook_url: '{{ or $externalLabels.tokentail_runbook_url "docs/alerts.md" }}#tokentailbyteslost'
          dashboard_url: '{{ or $externalLabels.tokentail_grafana_url "http://localhost:3000" }}/d/tokentail-pipeline?var-host={{ urlquery $labels.host }}'

      - alert: TokentailLogGap
        expr: |
          sum without (job, instance, pod) (increase(tokentail_agent_gaps_total[15m])) > 0
        labels: {severity: info}
        annotations:
          summary: 'Files on {{ $labels.host }} were truncated or removed with no copy ({{ $value | printf "%.0f" }} in the last 15 minutes)'
          description: Lines written just before that may be missing. Rotate by renaming, and keep at least one rotated file.
          runbook: docs/alerts.md#tokentailloggap
          runbook_url: '{{ or $externalLabels.tokentail_runbook_url "docs/alerts.md" }}#tokentailloggap'
          dashboard_url: '{{ or $externalLabels.tokentail_grafana_url "http://localhost:3000" }}/d/tokentail-pipeline?var-host={{ urlquery $labels.host }}'

      # The agent serves this series itself, so the alert keeps the labels that name its scrape target.
      - alert: TokentailLogBlocked
        expr: |
          tokentail_ingest_blocked_logs > 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: 'Kafka refuses a record of {{ $value | humanize }} of the logs of the agent {{ $labels.instance }}'
          description: Those logs wait, and their servers are unwatched. The agent's own log names them and the cause.
          runbook: docs/alerts.md#tokentaillogblocked
          runbook_url: '{{ or $externalLabels.tokentail_runbook_url "docs/alerts.md" }}#tokentaillogblocked'
          dashboard_url: '{{ or $externalLabels.tokentail_grafana_url "http://localhost:3000" }}/d/tokentail-pipeline'

      # This one is about an exporter, so it keeps the labels that name it.
      - alert: TokentailExporterLagging
        expr: |
          tokentail_exporter_lag_records > 100000
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: 'The exporter {{ $labels.instance }} is {{ $value | humanize }} records behind Kafka'
          description: Its servers are shown as they were some time ago, or not at all. Give it more CPU, or add an exporter to the group.
          runbook: docs/alerts.md#tokentailexporterlagging
          runbook_url: '{{ or $externalLabels.tokentail_runbook_url "docs/alerts.md" }}#tokentailexporterlagging'
          dashboard_url: '{{ or $externalLabels.tokentail_grafana_url "http://localhost:3000" }}/d/tokentail-pipeline'

      - alert: TokentailExporterMissing
        expr: |
          absent(tokentail_exporter_ready)
          unless on () (tokentail_agent_up or llm_server_state{state="serving"})
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Prometheus has scraped no tokentail exporter for 5 minutes, so no other tokentail alert can fire
          description: Check that `tokentail export` or `tokentail run` is running, and that its `--listen` address is a scrape target.
          runbook: docs/alerts.md#tokentailexportermissing
          runbook_url: '{{ or $externalLabels.tokentail_runbook_url "docs/alerts.md" }}#tokentailexportermissing'
          dashboard_url: '{{ or $externalLabels.tokentail_grafana_url "http://localhost:3000" }}/d/tokentail-pipeline'
