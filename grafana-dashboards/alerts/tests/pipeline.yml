# Alerts about tokentail itself.
# Samples are 30 s apart, so `x120` is an hour. Each check lists every alert that fires.
rule_files: [../rules.yml]
evaluation_interval: 1m
tests:
  - name: one silent agent
    interval: 30s
    input_series:
      - series: tokentail_agent_up{host="h"}
        values: 1x9 0x20
      - series: tokentail_agent_up{host="i"}
        values: 1x30
      - series: tokentail_agent_up{host="j"}
        values: 1x30
    promql_expr_test:
      - expr: &firing group without (alertstate, severity) (ALERTS{alertstate="firing"})
        eval_time: 6m
        exp_samples: []
      - expr: *firing
        eval_time: 9m
        exp_samples:
          - {value: 1, labels: '{alertname="TokentailAgentSilent", host="h"}'}

  - name: a Kafka outage is one page, even if the agents come back one by one
    interval: 30s
    input_series:
      - series: tokentail_agent_up{host="h"}
        values: 1x9 0x30 1x20
      - series: tokentail_agent_up{host="i"}
        values: 1x10 0x31 1x20
      - series: tokentail_agent_up{host="j"}
        values: 1x10 0x33 1x20
      - series: tokentail_agent_lag_bytes{host="h"}
        values: 5000000x40 0x20
      - series: tokentail_exporter_ready{instance="1"}
        values: 1x9 0x30 1x20
      - series: llm_server_state{host="h", server="a", model="m", state="serving"}
        values: 1x9 0x30 1x20
      - series: llm_server_state{host="h", server="a", model="m", state="unknown"}
        values: 0x9 1x30 0x20
    promql_expr_test:
      - expr: *firing
        eval_time: 19m
        exp_samples:
          - {value: 1, labels: '{alertname="TokentailPipelineDown"}'}
      - expr: *firing
        eval_time: 23m
        exp_samples: []

  - name: an exporter that starts while Kafka is down
    interval: 30s
    input_series:
      - series: tokentail_exporter_ready{instance="1"}
        values: 0x20
    promql_expr_test:
      - expr: *firing
        eval_time: 8m
        exp_samples:
          - {value: 1, labels: '{alertname="TokentailPipelineDown"}'}

  - name: no exporter is one page, not one per model
    interval: 30s
    input_series:
      - series: tokentail_exporter_ready{instance="1"}
        values: 1x9 stale
      - series: tokentail_agent_up{host="h"}
        values: 1x9 stale
      - series: llm_server_state{host="h", server="a", model="m", state="serving"}
        values: 1x9 stale
    promql_expr_test:
      - expr: *firing
        eval_time: 8m
        exp_samples: []
      - expr: *firing
        eval_time: 15m
        exp_samples:
          - {value: 1, labels: '{alertname="TokentailExporterMissing"}'}

  - name: lag that lasts
    interval: 30s
    input_series:
      - series: tokentail_agent_up{host="h"}
        values: 1x30
      - series: tokentail_agent_lag_bytes{host="h"}
        values: 5000000x30
      - series: tokentail_exporter_lag_records{instance="1"}
        values: 500000x30
    promql_expr_test:
      - expr: *firing
        eval_time: 8m
        exp_samples: []
      - expr: *firing
        eval_time: 11m
        exp_samples:
          - {value: 1, labels: '{alertname="TokentailAgentLagging", host="h"}'}
          - {value: 1, labels: '{alertname="TokentailExporterLagging", instance="1"}'}

  - name: lost bytes and gaps, but not old ones
    interval: 30s
    input_series:
      - series: tokentail_agent_up{host="h"}
        values: 1x30
      - series: tokentail_agent_lost_bytes_total{host="h"}
        values: 100x9 4196x20
      - series: tokentail_agent_gaps_total{host="h"}
        values: 1x9 2x20
    promql_expr_test:
      - expr: *firing
        eval_time: 4m
        exp_samples: []
      - expr: *firing
        eval_time: 6m
        exp_samples:
          - {value: 1, labels: '{alertname="TokentailBytesLost", host="h"}'}
          - {value: 1, labels: '{alertname="TokentailLogGap", host="h"}'}

  - name: a log that Kafka goes on refusing
    interval: 30s
    input_series:
      - series: tokentail_agent_up{host="h"}
        values: 1x20
      - series: tokentail_ingest_blocked_logs{instance="h:9478"}
        values: 0x3 1x10
    promql_expr_test:
      - expr: *firing
        eval_time: 3m
        exp_samples: []
      - expr: *firing
        eval_time: 5m
        exp_samples:
          - {value: 1, labels: '{alertname="TokentailLogBlocked", instance="h:9478"}'}
