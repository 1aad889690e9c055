# Alerts that compare a model's servers.
# Samples are 30 s apart, so `x120` is an hour. Each check lists every alert that fires.
rule_files: [../rules.yml]
evaluation_interval: 1m
tests:
  - name: a rollout to one slower server with a new name
    interval: 30s
    input_series:
      - series: llm_server_state{host="h", server="a", model="m", state="serving"}
        values: 1x10 stale
      - series: llm_server_state{host="h", server="b", model="m", state="serving"}
        values: _x11 1x20
      - series: llm_incident_active{host="h", server="b", model="m", kind="slow_rollout"}
        values: _x20 1x10
      - series: llm_incident_info{host="h", server="b", model="m", kind="slow_rollout", summary="Some figures"}
        values: _x20 1x10
    promql_expr_test:
      - expr: &firing group without (alertstate, severity) (ALERTS{alertstate="firing", alertname=~"Llm.*"})
        eval_time: 9m
        exp_samples: []
      - expr: *firing
        eval_time: 10m
        exp_samples:
          - {value: 1, labels: '{alertname="LlmModelThroughputDrop", model="m"}'}
          - {value: 1, labels: '{alertname="LlmServerSlowerThanPeers", host="h", model="m", server="b"}'}
    alert_rule_test:
      - alertname: LlmModelThroughputDrop
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical, model: m}
            exp_annotations:
              summary: "100% of the serving servers of m are slow. One of them: Some figures"
              description: After a rollout, compare the new version, flags and hardware with the old. Otherwise look for what the servers share.
              runbook: docs/alerts.md#llmmodelthroughputdrop
              runbook_url: docs/alerts.md#llmmodelthroughputdrop
              dashboard_url: http://localhost:3000/d/tokentail-fleet?var-model=m

  - name: half of the servers are not enough, and old logs do not count
    interval: 30s
    input_series:
      - series: llm_server_state{host="h", server="a", model="m", state="serving"}
        values: 1x20
      - series: llm_server_state{host="h", server="b", model="m", state="serving"}
        values: 1x20
      - series: llm_server_state{host="h", server="c", model="m", state="serving"}
        values: 1x20
      - series: llm_server_state{host="h", server="d", model="m", state="serving"}
        values: 1x9 0x10
      - series: llm_server_state{host="h", server="old", model="m", state="serving"}
        values: 1x20
      - series: llm_server_stale{host="h", server="old", model="m"}
        values: 1x20
      - series: llm_incident_active{host="h", server="a", model="m", kind="slow"}
        values: 1x20
      - series: llm_incident_active{host="h", server="b", model="m", kind="slow"}
        values: 1x20
    promql_expr_test:
      - expr: *firing
        eval_time: 4m
        exp_samples:
          - {value: 1, labels: '{alertname="LlmThroughputDrop", host="h", server="a", model="m"}'}
          - {value: 1, labels: '{alertname="LlmThroughputDrop", host="h", server="b", model="m"}'}
      - expr: *firing
        eval_time: 5m
        exp_samples:
          - {value: 1, labels: '{alertname="LlmThroughputDrop", host="h", server="a", model="m"}'}
          - {value: 1, labels: '{alertname="LlmThroughputDrop", host="h", server="b", model="m"}'}
          - {value: 1, labels: '{alertname="LlmModelThroughputDrop", model="m"}'}

  - name: a model's only server has its own alert, however many of its workers are slow
    interval: 30s
    input_series:
      - series: llm_server_state{host="h", server="a", model="m", state="serving"}
        values: 1x10
      - series: llm_incident_active{host="h", server="a", model="m", kind="slow", worker="dp0"}
        values: 1x10
      - series: llm_incident_active{host="h", server="a", model="m", kind="slow", worker="dp1"}
        values: 1x10
    promql_expr_test:
      - expr: *firing
        eval_time: 4m
        exp_samples:
          - {value: 1, labels: '{alertname="LlmThroughputDrop", host="h", server="a", model="m", worker="dp0"}'}
          - {value: 1, labels: '{alertname="LlmThroughputDrop", host="h", server="a", model="m", worker="dp1"}'}

  - name: a rollout in a backlog is in the past
    interval: 30s
    input_series:
      - series: llm_server_state{host="h", server="a", model="m", state="serving"}
        values: 1x10
      - series: llm_incident_active{host="h", server="a", model="m", kind="slow_rollout"}
        values: 1x10
      - series: tokentail_agent_lag_bytes{host="h"}
        values: 50000000x10
    promql_expr_test:
      - expr: count_over_time(ALERTS{alertstate="firing", alertname=~"Llm.*"}[1d])
        eval_time: 5m
        exp_samples: []

  - name: an old log does not make a model that can go down, even once it is forgotten
    interval: 30s
    input_series:
      - series: llm_server_state{host="h", server="a", model="m", state="serving"}
        values: 1x3 0x10 stale
      - series: llm_server_state{host="h", server="a", model="m", state="stalled"}
        values: 0x3 1x10 stale
      - series: llm_server_stale{host="h", server="a", model="m"}
        values: 1x14 stale
    promql_expr_test:
      - expr: count_over_time(ALERTS{alertstate="firing", alertname=~"Llm.*"}[1d])
        eval_time: 30m
        exp_samples: []

  - name: nor does it keep a model up
    interval: 30s
    input_series:
      - series: llm_server_state{host="h", server="a", model="m", state="serving"}
        values: 1x10 0x30
      - series: llm_server_state{host="h", server="a", model="m", state="crashed"}
        values: 0x10 1x30
      - series: llm_last_event_timestamp_seconds{host="h", server="a", model="m"}
        values: 300x40
      - series: llm_server_state{host="h", server="idle", model="m", state="idle"}
        values: 1x40
      - series: llm_server_stale{host="h", server="idle", model="m"}
        values: 1x40
      - series: llm_server_state{host="h", server="starting", model="m", state="starting"}
        values: 1x40
      - series: llm_server_stale{host="h", server="starting", model="m"}
        values: 1x40
      - series: llm_server_state{host="h", server="unknown", model="m", state="unknown"}
        values: 1x40
      - series: llm_server_stale{host="h", server="unknown", model="m"}
        values: 1x40
      - series: llm_last_event_timestamp_seconds{host="h", server="unknown", model="m"}
        values: 0x40
    promql_expr_test:
      - expr: *firing
        eval_time: 12m
        exp_samples:
          - {value: 1, labels: '{alertname="LlmModelDown", model="m"}'}

  - name: an old log is neither an idle server nor a busy peer
    interval: 30s
    input_series:
      - series: llm_server_state{host="h", server="a", model="m", state="idle"}
        values: 1x20
      - series: llm_server_stale{host="h", server="a", model="m"}
        values: 1x20
      - series: llm_server_state{host="h", server="b", model="m", state="serving"}
        values: 1x20
      - series: llm_running_requests{host="h", server="b", model="m"}
        values: 60x20
      - series: llm_server_state{host="h", server="c", model="n", state="idle"}
        values: 1x20
      - series: llm_server_state{host="h", server="d", model="n", state="serving"}
        values: 1x20
      - series: llm_server_stale{host="h", server="d", model="n"}
        values: 1x20
      - series: llm_running_requests{host="h", server="d", model="n"}
        values: 60x20
    promql_expr_test:
      - expr: count_over_time(ALERTS{alertstate="firing", alertname=~"Llm.*"}[1d])
        eval_time: 10m
        exp_samples: []

  - name: the last server crashes
    interval: 30s
    input_series:
      - series: llm_server_state{host="h", server="a", model="m", state="serving"}
        values: 1x10 stale
      - series: llm_server_state{host="h", server="b", model="m", state="serving"}
        values: 1x30 0x140
      - series: llm_server_state{host="h", server="b", model="m", state="crashed"}
        values: 0x30 1x140
    promql_expr_test:
      - expr: *firing
        eval_time: 15m
        exp_samples: []
      - expr: *firing
        eval_time: 22m
        exp_samples:
          - {value: 1, labels: '{alertname="LlmModelDown", model="m"}'}
      - expr: *firing
        eval_time: 60m
        exp_samples:
          - {value: 1, labels: '{alertname="LlmModelDown", model="m"}'}
      - expr: *firing
        eval_time: 80m
        exp_samples: []

  - name: a model scaled to zero and back is not down, whatever crashed long ago
    interval: 1m
    input_series:
      - series: llm_server_state{host="h", server="old", model="m", state="crashed"}
        values: 1x130
      - series: llm_server_state{host="h", server="a", model="m", state="serving"}
        values: 1x70 0x10 stale
      - series: llm_server_state{host="h", server="a", model="m", state="stopped"}
        values: 0x70 1x10 stale
      - series: llm_server_state{host="h", server="b", model="m", state="starting"}
        values: _x100 1x10 0x20
      - series: llm_server_state{host="h", server="b", model="m", state="serving"}
        values: _x100 0x10 1x20
    promql_expr_test:
      - expr: count_over_time(ALERTS{alertstate="firing", alertname=~"Llm.*"}[1d])
        eval_time: 130m
        exp_samples: []

  - name: neither a new scrape label nor backfilled history is a model that went down
    interval: 30s
    input_series:
      - series: llm_server_state{host="h", server="a", model="m", state="serving"}
        values: 1x10 stale
      - series: llm_server_state{cluster="c", host="h", server="a", model="m", state="serving"}
        values: _x11 1x60
      - series: llm_server_state{host="h", server="b", model="replayed", state="serving"}
        values: 1x10
    promql_expr_test:
      - expr: count_over_time(ALERTS{alertstate="firing", alertname=~"Llm.*"}[1d])
        eval_time: 35m
        exp_samples: []

  - name: a paused server is not down
    interval: 30s
    input_series:
      - series: llm_server_state{host="h", server="a", model="m", state="serving"}
        values: 1x10 0x60
      - series: llm_server_state{host="h", server="a", model="m", state="paused"}
        values: 0x10 1x60
    promql_expr_test:
      - expr: count_over_time(ALERTS{alertstate="firing", alertname=~"Llm.*"}[1d])
        eval_time: 35m
        exp_samples: []

  - name: a restart gets 20 minutes
    interval: 30s
    input_series:
      - series: llm_server_state{host="h", server="a", model="m", state="serving"}
        values: 1x10 0x60
      - series: llm_server_state{host="h", server="a", model="m", state="starting"}
        values: 0x10 1x60
    promql_expr_test:
      - expr: count_over_time(ALERTS{alertstate="firing", alertname=~"Llm.*"}[1d])
        eval_time: 22m
        exp_samples: []
      - expr: *firing
        eval_time: 28m
        exp_samples:
          - {value: 1, labels: '{alertname="LlmModelDown", model="m"}'}

  - name: a server out of sight may be up
    interval: 30s
    input_series:
      - series: llm_server_state{host="h", server="a", model="m", state="serving"}
        values: 1x10 0x30
      - series: llm_server_state{host="h", server="a", model="m", state="unknown"}
        values: 0x10 1x30
      - series: llm_last_event_timestamp_seconds{host="h", server="a", model="m"}
        values: 0+30x10 300x30
    promql_expr_test:
      - expr: count_over_time(ALERTS{alertstate="firing", alertname=~"Llm.*"}[1d])
        eval_time: 20m
        exp_samples: []

  - name: one that went out of sight long before the rest does not count
    interval: 30s
    input_series:
      - series: llm_server_state{host="h", server="a", model="m", state="unknown"}
        values: 1x80
      - series: llm_last_event_timestamp_seconds{host="h", server="a", model="m"}
        values: 0x80
      - series: llm_server_state{host="h", server="b", model="m", state="serving"}
        values: 1x60 0x20
      - series: llm_server_state{host="h", server="b", model="m", state="crashed"}
        values: 0x60 1x20
      - series: llm_last_event_timestamp_seconds{host="h", server="b", model="m"}
        values: 0+30x60 1800x20
    promql_expr_test:
      - expr: *firing
        eval_time: 38m
        exp_samples:
          - {value: 1, labels: '{alertname="LlmModelDown", model="m"}'}

  - name: one server idles while its peer is busy
    interval: 30s
    input_series:
      - series: llm_server_state{host="h", server="a", model="m", state="idle"}
        values: 0x10 1x30
      - series: llm_server_state{host="h", server="b", model="m", state="serving"}
        values: 1x40
      - series: llm_running_requests{host="h", server="b", model="m"}
        values: 60x40
    promql_expr_test:
      - expr: *firing
        eval_time: 8m
        exp_samples: []
      - expr: *firing
        eval_time: 12m
        exp_samples:
          - {value: 1, labels: '{alertname="LlmServerIdleWhilePeersBusy", host="h", server="a", model="m"}'}

  - name: light traffic can leave a server idle
    interval: 30s
    input_series:
      - series: llm_server_state{host="h", server="a", model="m", state="idle"}
        values: 1x40
      - series: llm_server_state{host="h", server="b", model="m", state="serving"}
        values: 1x40
      - series: llm_running_requests{host="h", server="b", model="m"}
        values: 1x40
    promql_expr_test:
      - expr: count_over_time(ALERTS{alertstate="firing", alertname=~"Llm.*"}[1d])
        eval_time: 20m
        exp_samples: []
