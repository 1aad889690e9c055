# Alerts about result files.
# Samples are 30 s apart, so `x120` is an hour. Each check lists every alert that fires.
rule_files: [../rules.yml]
evaluation_interval: 1m
tests:
  - name: a benchmark regression names its worst measure, and needs three runs
    interval: 30s
    input_series:
      - series: llm_benchmark_decode_tokens_per_second{host="h", server="a", run="last"}
        values: 100x4 70x10
      - series: llm_benchmark_decode_tokens_per_second{host="h", server="a", run="median"}
        values: 100x15
      - series: llm_benchmark_prefill_tokens_per_second{host="h", server="a", run="last"}
        values: 900x4 720x10
      - series: llm_benchmark_prefill_tokens_per_second{host="h", server="a", run="median"}
        values: 900x15
      - series: llm_benchmark_runs_total{host="h", server="a"}
        values: 4x4 5x10
      - series: llm_benchmark_decode_tokens_per_second{host="h", server="b", run="last"}
        values: 50x15
      - series: llm_benchmark_decode_tokens_per_second{host="h", server="b", run="median"}
        values: 75x15
      - series: llm_benchmark_runs_total{host="h", server="b"}
        values: 2x15
    promql_expr_test:
      - expr: &firing group without (alertstate, severity) (ALERTS{alertstate="firing", alertname=~"Llm.*"})
        eval_time: 2m
        exp_samples: []
      - expr: *firing
        eval_time: 6m
        exp_samples:
          - {value: 1, labels: '{alertname="LlmBenchmarkRegression", host="h", server="a", measure="decode"}'}
