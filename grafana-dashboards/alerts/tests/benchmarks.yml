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

  - name: of nightly files only the newest fires, once, until a later run supersedes it
    interval: 30s
    input_series:
      - series: llm_benchmark_output_tokens_per_second{host="h", server="thu", workload="chat", run="last"}
        values: 400x30
      - series: llm_benchmark_output_tokens_per_second{host="h", server="thu", workload="chat", run="median"}
        values: 880x30
      - series: llm_benchmark_runs_total{host="h", server="thu", workload="chat"}
        values: 1x30
      - series: llm_benchmark_like_runs{host="h", server="thu", workload="chat"}
        values: 5x30
      - series: llm_benchmark_superseded{host="h", server="thu", workload="chat"}
        values: 1x30
      - series: llm_benchmark_output_tokens_per_second{host="h", server="fri", workload="chat", run="last"}
        values: 440x30
      - series: llm_benchmark_output_tokens_per_second{host="h", server="fri", workload="chat", run="median"}
        values: 880x30
      - series: llm_benchmark_latency_seconds{host="h", server="fri", workload="chat", measure="tpot", run="last"}
        values: 0.04x30
      - series: llm_benchmark_latency_seconds{host="h", server="fri", workload="chat", measure="tpot", run="median"}
        values: 0.02x30
      - series: llm_benchmark_runs_total{host="h", server="fri", workload="chat"}
        values: 1x30
      - series: llm_benchmark_like_runs{host="h", server="fri", workload="chat"}
        values: 5x30
      - series: llm_benchmark_superseded{host="h", server="fri", workload="chat"}
        values: 0x15 1x15
    promql_expr_test:
      - expr: *firing
        eval_time: 6m
        exp_samples:
          - {value: 1, labels: '{alertname="LlmBenchmarkRegression", host="h", server="fri", workload="chat", measure="output"}'}
      - expr: *firing
        eval_time: 12m
        exp_samples: []

  - name: latency fires past a half and past a few milliseconds, and needs three like runs
    interval: 30s
    input_series:
      - series: llm_benchmark_latency_seconds{host="h", server="tenfold", workload="chat", measure="ttft", run="last"}
        values: 1.2x30
      - series: llm_benchmark_latency_seconds{host="h", server="tenfold", workload="chat", measure="ttft", run="median"}
        values: 0.12x30
      - series: llm_benchmark_latency_seconds{host="h", server="tenfold", workload="chat", measure="tpot", run="last"}
        values: 0.04x30
      - series: llm_benchmark_latency_seconds{host="h", server="tenfold", workload="chat", measure="tpot", run="median"}
        values: 0.02x30
      - series: llm_benchmark_like_runs{host="h", server="tenfold", workload="chat"}
        values: 5x30
      - series: llm_benchmark_superseded{host="h", server="tenfold", workload="chat"}
        values: 0x30
      - series: llm_benchmark_latency_seconds{host="h", server="tokens", workload="chat", measure="tpot", run="last"}
        values: 0.02x30
      - series: llm_benchmark_latency_seconds{host="h", server="tokens", workload="chat", measure="tpot", run="median"}
        values: 0.01x30
      - series: llm_benchmark_like_runs{host="h", server="tokens", workload="chat"}
        values: 5x30
      - series: llm_benchmark_superseded{host="h", server="tokens", workload="chat"}
        values: 0x30
      - series: llm_benchmark_latency_seconds{host="h", server="a-third", workload="chat", measure="ttft", run="last"}
        values: 4x30
      - series: llm_benchmark_latency_seconds{host="h", server="a-third", workload="chat", measure="ttft", run="median"}
        values: 3x30
      - series: llm_benchmark_like_runs{host="h", server="a-third", workload="chat"}
        values: 5x30
      - series: llm_benchmark_superseded{host="h", server="a-third", workload="chat"}
        values: 0x30
      - series: llm_benchmark_latency_seconds{host="h", server="tiny", workload="chat", measure="ttft", run="last"}
        values: 0.024x30
      - series: llm_benchmark_latency_seconds{host="h", server="tiny", workload="chat", measure="ttft", run="median"}
        values: 0.008x30
      - series: llm_benchmark_latency_seconds{host="h", server="tiny", workload="chat", measure="tpot", run="last"}
        values: 0.004x30
      - series: llm_benchmark_latency_seconds{host="h", server="tiny", workload="chat", measure="tpot", run="median"}
        values: 0.002x30
      - series: llm_benchmark_like_runs{host="h", server="tiny", workload="chat"}
        values: 5x30
      - series: llm_benchmark_superseded{host="h", server="tiny", workload="chat"}
        values: 0x30
      - series: llm_benchmark_latency_seconds{host="h", server="second-run", workload="chat", measure="ttft", run="last"}
        values: 9x30
      - series: llm_benchmark_latency_seconds{host="h", server="second-run", workload="chat", measure="ttft", run="median"}
        values: 5x30
      - series: llm_benchmark_like_runs{host="h", server="second-run", workload="chat"}
        values: 2x30
      - series: llm_benchmark_superseded{host="h", server="second-run", workload="chat"}
        values: 0x30
    promql_expr_test:
      - expr: *firing
        eval_time: 6m
        exp_samples:
          - {value: 1, labels: '{alertname="LlmBenchmarkRegression", host="h", server="tenfold", workload="chat", measure="ttft"}'}
          - {value: 1, labels: '{alertname="LlmBenchmarkRegression", host="h", server="tokens", workload="chat", measure="tpot"}'}
