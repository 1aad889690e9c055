# Alerts that read an incident.
# Samples are 30 s apart, so `x120` is an hour. Each check lists every alert that fires.
rule_files: [../rules.yml]
evaluation_interval: 30s
tests:
  - name: a slow worker pages at once with its sentence, and resolves after the incident
    interval: 30s
    input_series:
      - series: llm_incident_active{host="h", server="ns/a&b", worker="dp1", team="x", kind="slow"}
        values: _x10 1x10 stale
      - series: llm_incident_info{host="h", server="ns/a&b", worker="dp1", team="x", kind="slow", summary="25 tokens/s a request since 15:45, where 68 is usual for this load"}
        values: _x10 1x10 stale
    promql_expr_test:
      - expr: &firing group without (alertstate, severity) (ALERTS{alertstate="firing", alertname=~"Llm.*|TokentailLog.*"})
        eval_time: 270s
        exp_samples: []
      - expr: *firing
        eval_time: 5m
        exp_samples:
          - {value: 1, labels: '{alertname="LlmThroughputDrop", host="h", server="ns/a&b", worker="dp1", team="x"}'}
      - expr: *firing
        eval_time: 13m
        exp_samples: []
    alert_rule_test:
      - alertname: LlmThroughputDrop
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: critical, host: h, server: ns/a&b, worker: dp1, team: x}
            exp_annotations:
              summary: ns/a&b (dp1) on h is slow. 25 tokens/s a request since 15:45, where 68 is usual for this load
              description: Its load does not explain it. Look for KV cache pressure, a throttled GPU or a changed setting.
              runbook: docs/alerts.md#llmthroughputdrop
              runbook_url: docs/alerts.md#llmthroughputdrop
              dashboard_url: http://localhost:3000/d/tokentail-server?var-host=h&var-server=ns%2Fa%26b

  - name: external labels set the bases of the links
    interval: 30s
    input_series:
      - series: llm_incident_active{host="h", server="ns/a&b", worker="dp1", team="x", kind="slow"}
        values: _x10 1x10 stale
      - series: llm_incident_info{host="h", server="ns/a&b", worker="dp1", team="x", kind="slow", summary="25 tokens/s a request since 15:45, where 68 is usual for this load"}
        values: _x10 1x10 stale
    external_labels: {tokentail_runbook_url: "https://wiki.test/alerts", tokentail_grafana_url: "https://grafana.test"}
    alert_rule_test:
      - alertname: LlmThroughputDrop
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: critical, host: h, server: ns/a&b, worker: dp1, team: x}
            exp_annotations:
              summary: ns/a&b (dp1) on h is slow. 25 tokens/s a request since 15:45, where 68 is usual for this load
              description: Its load does not explain it. Look for KV cache pressure, a throttled GPU or a changed setting.
              runbook: docs/alerts.md#llmthroughputdrop
              runbook_url: https://wiki.test/alerts#llmthroughputdrop
              dashboard_url: https://grafana.test/d/tokentail-server?var-host=h&var-server=ns%2Fa%26b

  - name: each kind has its alert, even without the sentence, and only three wait
    interval: 30s
    input_series:
      - series: llm_incident_active{host="h", server="slow", kind="slow"}
        values: 1x10
      - series: llm_incident_active{host="h", server="decay", kind="decay"}
        values: 1x10
      - series: llm_incident_active{host="h", server="slower_than_peers", kind="slower_than_peers"}
        values: 1x10
      - series: llm_incident_active{host="h", server="overloaded", kind="overloaded"}
        values: 1x10
      - series: llm_incident_active{host="h", server="cache_full", kind="cache_full"}
        values: 1x10
      - series: llm_incident_active{host="h", server="high_ttft", kind="high_ttft"}
        values: 1x10
      - series: llm_incident_active{host="h", server="failing", kind="failing"}
        values: 1x10
      - series: llm_incident_active{host="h", server="stalled", kind="stalled"}
        values: 1x10
      - series: llm_incident_active{host="h", server="unhealthy", kind="unhealthy"}
        values: 1x10
      - series: llm_incident_active{host="h", server="stuck_starting", kind="stuck_starting"}
        values: 1x10
      - series: llm_incident_active{host="h", server="silent", kind="silent"}
        values: 1x10
      - series: llm_incident_active{host="h", server="unrecognised", kind="unrecognised"}
        values: 1x10
    promql_expr_test:
      - expr: *firing
        eval_time: 1m
        exp_samples:
          - {value: 1, labels: '{alertname="LlmThroughputDrop", host="h", server="slow"}'}
          - {value: 1, labels: '{alertname="LlmThroughputDecay", host="h", server="decay"}'}
          - {value: 1, labels: '{alertname="LlmServerSlowerThanPeers", host="h", server="slower_than_peers"}'}
          - {value: 1, labels: '{alertname="LlmServerOverloaded", host="h", server="overloaded"}'}
          - {value: 1, labels: '{alertname="LlmKvCacheSaturated", host="h", server="cache_full"}'}
          - {value: 1, labels: '{alertname="LlmHighTtft", host="h", server="high_ttft"}'}
          - {value: 1, labels: '{alertname="LlmServerStuckStarting", host="h", server="stuck_starting"}'}
          - {value: 1, labels: '{alertname="LlmRequestsFailing", host="h", server="failing"}'}
      - expr: *firing
        eval_time: 2m
        exp_samples:
          - {value: 1, labels: '{alertname="LlmThroughputDrop", host="h", server="slow"}'}
          - {value: 1, labels: '{alertname="LlmThroughputDecay", host="h", server="decay"}'}
          - {value: 1, labels: '{alertname="LlmServerSlowerThanPeers", host="h", server="slower_than_peers"}'}
          - {value: 1, labels: '{alertname="LlmServerOverloaded", host="h", server="overloaded"}'}
          - {value: 1, labels: '{alertname="LlmKvCacheSaturated", host="h", server="cache_full"}'}
          - {value: 1, labels: '{alertname="LlmHighTtft", host="h", server="high_ttft"}'}
          - {value: 1, labels: '{alertname="LlmServerStuckStarting", host="h", server="stuck_starting"}'}
          - {value: 1, labels: '{alertname="LlmRequestsFailing", host="h", server="failing"}'}
          - {value: 1, labels: '{alertname="LlmServerStalled", host="h", server="stalled"}'}
          - {value: 1, labels: '{alertname="LlmServerUnhealthy", host="h", server="unhealthy"}'}
          - {value: 1, labels: '{alertname="LlmServerSilent", host="h", server="silent"}'}
          - {value: 1, labels: '{alertname="TokentailLogUnrecognised", host="h", server="unrecognised"}'}

  - name: an agent that works off a backlog passes through old incidents
    interval: 30s
    input_series:
      - series: llm_incident_active{host="h", server="slow", kind="slow"}
        values: 1x11 stale
      - series: llm_incident_active{host="h", server="decay", kind="decay"}
        values: 1x11 stale
      - series: llm_incident_active{host="h", server="slower_than_peers", kind="slower_than_peers"}
        values: 1x11 stale
      - series: llm_incident_active{host="h", server="overloaded", kind="overloaded"}
        values: 1x11 stale
      - series: llm_incident_active{host="h", server="cache_full", kind="cache_full"}
        values: 1x11 stale
      - series: llm_incident_active{host="h", server="high_ttft", kind="high_ttft"}
        values: 1x11 stale
      - series: llm_incident_active{host="h", server="failing", kind="failing"}
        values: 1x11 stale
      - series: llm_incident_active{host="h", server="unhealthy", kind="unhealthy"}
        values: 1x11 stale
      - series: llm_incident_active{host="h", server="unrecognised", kind="unrecognised"}
        values: 1x11 stale
      - series: tokentail_agent_lag_bytes{host="h"}
        values: 50000000x9 0x20
    promql_expr_test:
      - expr: *firing
        eval_time: 5m
        exp_samples: []
      - expr: count_over_time(ALERTS{alertstate="firing", alertname=~"Llm.*"}[1d])
        eval_time: 15m
        exp_samples: []

  - name: an alert survives a move to another exporter
    interval: 30s
    input_series:
      - series: llm_incident_active{host="h", server="a", kind="slow", job="t", instance="1", pod="p1"}
        values: 1x9 stale
      - series: llm_incident_info{host="h", server="a", kind="slow", job="t", instance="1", pod="p1", summary="Some figures"}
        values: 1x9 stale
      - series: llm_incident_active{host="h", server="a", kind="slow", job="t", instance="2", pod="p2"}
        values: _x13 1x10
      - series: llm_incident_info{host="h", server="a", kind="slow", job="t", instance="2", pod="p2", summary="Some figures"}
        values: _x13 1x10
    promql_expr_test:
      - expr: *firing
        eval_time: 6m
        exp_samples:
          - {value: 1, labels: '{alertname="LlmThroughputDrop", host="h", server="a"}'}
      - expr: *firing
        eval_time: 10m
        exp_samples:
          - {value: 1, labels: '{alertname="LlmThroughputDrop", host="h", server="a"}'}

  - name: two exporters that word an incident differently give one alert
    interval: 30s
    input_series:
      - series: llm_incident_active{host="h", server="a", kind="slow", instance="1"}
        values: 1x9
      - series: llm_incident_info{host="h", server="a", kind="slow", instance="1", summary="Some figures"}
        values: 1x9
      - series: llm_incident_active{host="h", server="a", kind="slow", instance="2"}
        values: 1x9
      - series: llm_incident_info{host="h", server="a", kind="slow", instance="2", summary="Other figures"}
        values: 1x9
    promql_expr_test:
      - expr: *firing
        eval_time: 2m
        exp_samples:
          - {value: 1, labels: '{alertname="LlmThroughputDrop", host="h", server="a"}'}

  - name: a crash is one unbroken alert, while the server is down and just after
    interval: 30s
    input_series:
      - series: llm_incident_active{host="h", server="a", kind="crashed", reason="oom"}
        values: _x10 1x9 stale
      - series: llm_incident_info{host="h", server="a", kind="crashed", reason="oom", summary="Some figures"}
        values: _x10 1x9 stale
      - series: llm_recent_crash_info{host="h", server="a", kind="crashed", reason="oom", summary="Some figures"}
        values: _x20 1x9 stale
    promql_expr_test:
      - expr: *firing
        eval_time: 4m
        exp_samples: []
      - expr: *firing
        eval_time: 5m
        exp_samples:
          - {value: 1, labels: '{alertname="LlmServerCrashed", host="h", server="a", reason="oom"}'}
      - expr: *firing
        eval_time: 14m
        exp_samples:
          - {value: 1, labels: '{alertname="LlmServerCrashed", host="h", server="a", reason="oom"}'}
      - expr: *firing
        eval_time: 17m
        exp_samples: []
      - expr: changes(ALERTS_FOR_STATE{alertname="LlmServerCrashed"}[1h])
        eval_time: 14m
        exp_samples:
          - {value: 0, labels: '{alertname="LlmServerCrashed", severity="critical", host="h", server="a", reason="oom"}'}

  - name: a crash with a restart between two scrapes
    interval: 30s
    input_series:
      - series: llm_recent_crash_info{host="h", server="a", kind="crashed", reason="oom", summary="Some figures"}
        values: _x10 1x19 stale
    promql_expr_test:
      - expr: *firing
        eval_time: 5m
        exp_samples:
          - {value: 1, labels: '{alertname="LlmServerCrashed", host="h", server="a", reason="oom"}'}

  - name: a crash has only its present reason
    interval: 30s
    input_series:
      - series: llm_incident_active{host="h", server="a", kind="crashed", reason="cuda"}
        values: 1x10
      - series: llm_incident_info{host="h", server="a", kind="crashed", reason="cuda", summary="Some figures"}
        values: 1x10
      - series: llm_recent_crash_info{host="h", server="a", kind="crashed", reason="oom", summary="Other figures"}
        values: 1x10
      - series: llm_crashes_total{host="h", server="a", reason="nccl"}
        values: 3x10
    promql_expr_test:
      - expr: *firing
        eval_time: 2m
        exp_samples:
          - {value: 1, labels: '{alertname="LlmServerCrashed", host="h", server="a", reason="cuda"}'}

  - name: the states of old logs page nobody
    interval: 30s
    input_series:
      - series: llm_server_state{host="h", server="crashed", state="crashed"}
        values: 1x20
      - series: llm_server_stale{host="h", server="crashed"}
        values: 1x20
      - series: llm_server_state{host="h", server="stalled", state="stalled"}
        values: 1x20
      - series: llm_server_stale{host="h", server="stalled"}
        values: 1x20
      - series: llm_server_state{host="h", server="unhealthy", state="unhealthy"}
        values: 1x20
      - series: llm_server_stale{host="h", server="unhealthy"}
        values: 1x20
    promql_expr_test:
      - expr: count_over_time(ALERTS{alertstate="firing", alertname=~"Llm.*"}[1d])
        eval_time: 10m
        exp_samples: []
