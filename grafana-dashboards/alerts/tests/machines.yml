# Machines that go for good, beside agents that die on machines that stay.
# Samples are a minute apart. Each check lists every alert that fires.
rule_files: [../rules.yml]
evaluation_interval: 1m
tests:
  - name: a node that leaves the cluster never pages
    interval: 1m
    input_series:
      - series: tokentail_agent_up{host="h"}
        values: 1x9 0x140
      - series: tokentail_agent_up{host="i"}
        values: 1x150
      - series: kube_node_info{node="h"}
        values: 1x10 stale
      - series: kube_node_info{node="i"}
        values: 1x150
    promql_expr_test:
      - expr: &firing group without (alertstate, severity) (ALERTS{alertstate="firing"})
        eval_time: 15m
        exp_samples: []
      - expr: *firing
        eval_time: 65m
        exp_samples: []
      - expr: *firing
        eval_time: 75m
        exp_samples: []
      - expr: *firing
        eval_time: 140m
        exp_samples: []

  - name: most nodes leave, and then an agent dies on one that stays
    interval: 1m
    input_series:
      - series: tokentail_agent_up{host="a"}
        values: 1x9 0x140
      - series: tokentail_agent_up{host="b"}
        values: 1x9 0x140
      - series: tokentail_agent_up{host="c"}
        values: 1x9 0x140
      - series: tokentail_agent_up{host="h"}
        values: 1x29 0x120
      - series: tokentail_agent_up{host="i"}
        values: 1x150
      - series: kube_node_info{node="a"}
        values: 1x10 stale
      - series: kube_node_info{node="b"}
        values: 1x10 stale
      - series: kube_node_info{node="c"}
        values: 1x10 stale
      - series: kube_node_info{node="h"}
        values: 1x150
      - series: kube_node_info{node="i"}
        values: 1x150
    promql_expr_test:
      - expr: *firing
        eval_time: 15m
        exp_samples: []
      - expr: *firing
        eval_time: 35m
        exp_samples:
          - {value: 1, labels: '{alertname="TokentailAgentSilent", host="h"}'}
      - expr: *firing
        eval_time: 140m
        exp_samples:
          - {value: 1, labels: '{alertname="TokentailAgentSilent", host="h"}'}

  - name: every node with an agent leaves
    interval: 1m
    input_series:
      - series: tokentail_agent_up{host="h"}
        values: 1x9 0x20
      - series: kube_node_info{node="h"}
        values: 1x10 stale
      - series: kube_node_info{node="control-plane"}
        values: 1x30
    promql_expr_test:
      - expr: *firing
        eval_time: 20m
        exp_samples: []

  - name: a failure of kube-state-metrics hides no dead agent
    interval: 1m
    input_series:
      - series: tokentail_agent_up{host="h"}
        values: 1x9 0x20
      - series: tokentail_agent_up{host="i"}
        values: 1x30
      - series: kube_node_info{node="h"}
        values: 1x10 stale
      - series: kube_node_info{node="i"}
        values: 1x10 stale
    promql_expr_test:
      - expr: *firing
        eval_time: 20m
        exp_samples:
          - {value: 1, labels: '{alertname="TokentailAgentSilent", host="h"}'}

  - name: a machine of which nothing is known pages for an hour
    interval: 1m
    input_series:
      - series: tokentail_agent_up{host="h"}
        values: 1x9 0x140
      - series: tokentail_agent_up{host="i"}
        values: 1x150
      - series: kube_node_info{node="i"}
        values: 1x150
    promql_expr_test:
      - expr: *firing
        eval_time: 15m
        exp_samples:
          - {value: 1, labels: '{alertname="TokentailAgentSilent", host="h"}'}
      - expr: *firing
        eval_time: 65m
        exp_samples:
          - {value: 1, labels: '{alertname="TokentailAgentSilent", host="h"}'}
      - expr: *firing
        eval_time: 75m
        exp_samples: []

  - name: a machine that node_exporter shows pages until its agent is back
    interval: 1m
    input_series:
      - series: tokentail_agent_up{host="h"}
        values: 1x9 0x140
      - series: tokentail_agent_up{host="i"}
        values: 1x150
      - series: node_uname_info{nodename="h"}
        values: 1x150
    promql_expr_test:
      - expr: *firing
        eval_time: 140m
        exp_samples:
          - {value: 1, labels: '{alertname="TokentailAgentSilent", host="h"}'}

  - name: an agent that reads a topic pages for as long as its pod exists
    interval: 1m
    input_series:
      - series: tokentail_agent_up{host="ingest-0"}
        values: 1x9 0x140
      - series: tokentail_agent_up{host="ingest-1"}
        values: 1x150
      - series: kube_node_info{node="gpu7"}
        values: 1x150
      - series: kube_pod_info{pod="ingest-0", created_by_kind="StatefulSet", node="gpu7"}
        values: 1x120
    promql_expr_test:
      - expr: *firing
        eval_time: 115m
        exp_samples:
          - {value: 1, labels: '{alertname="TokentailAgentSilent", host="ingest-0"}'}
      - expr: *firing
        eval_time: 140m
        exp_samples: []

  - name: most machines vanish, and nothing is known of them
    interval: 1m
    input_series:
      - series: tokentail_agent_up{host="a"}
        values: 1x9 0x140
      - series: tokentail_agent_up{host="b"}
        values: 1x9 0x140
      - series: tokentail_agent_up{host="i"}
        values: 1x150
    promql_expr_test:
      - expr: *firing
        eval_time: 15m
        exp_samples:
          - {value: 1, labels: '{alertname="TokentailPipelineDown"}'}
      - expr: *firing
        eval_time: 75m
        exp_samples: []

  - name: a silence of every agent pages for as long as it lasts
    interval: 1m
    input_series:
      - series: tokentail_agent_up{host="h"}
        values: 1x9 0x140
      - series: tokentail_agent_up{host="i"}
        values: 1x9 0x140
    promql_expr_test:
      - expr: *firing
        eval_time: 140m
        exp_samples:
          - {value: 1, labels: '{alertname="TokentailPipelineDown"}'}

  - name: an agent that was silent before the first scrape
    interval: 1m
    input_series:
      - series: tokentail_agent_up{host="h"}
        values: 0x20
      - series: tokentail_agent_up{host="i"}
        values: 1x20
    promql_expr_test:
      - expr: *firing
        eval_time: 10m
        exp_samples:
          - {value: 1, labels: '{alertname="TokentailAgentSilent", host="h"}'}
