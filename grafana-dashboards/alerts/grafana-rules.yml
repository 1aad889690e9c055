# Generated from rules.yml, for Grafana's provisioning/alerting/ folder (12.1.2 or later). To regenerate:
#   mvn -q -pl cli -am test -Dtest=GrafanaRulesTest -Dsurefire.failIfNoSpecifiedTests=false -Dregenerate
apiVersion: 1
groups:
- name: tokentail-incidents
  folder: tokentail
  interval: 10s
  rules:
  - uid: tokentail-llmthroughputdrop
    title: LlmThroughputDrop
    condition: B
    for: 0s
    keepFiringFor: 2m
    missing_series_evals_to_resolve: 13
    noDataState: OK
    execErrState: Error
    labels:
      severity: critical
      summary: ""
    annotations:
      summary: "{{ $labels.server }}{{ with $labels.worker }} ({{ . }}){{ end }} on {{ $labels.host }} is slow{{ with $labels.summary }}. {{ . }}{{ end }}"
      description: "Its load does not explain it. Look for KV cache pressure, a throttled GPU or a changed setting."
      runbook: docs/alerts.md#llmthroughputdrop
      runbook_url: docs/alerts.md#llmthroughputdrop
      dashboard_url: "{{ externalURL | reReplaceAll \"/$\" \"\" }}/d/tokentail-server?var-host={{ urlquery $labels.host }}&var-server={{ urlquery $labels.server }}"
    data:
    - refId: A
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: A
        instant: true
        range: false
        expr: |
          topk without (summary) (1, max without (job, instance, pod, kind) (
            llm_incident_info{kind="slow"} or ignoring (summary) llm_incident_active{kind="slow"}
          ))
          unless on (host) max_over_time(tokentail_agent_lag_bytes[3m]) > 1e6
    - refId: B
      datasourceUid: __expr__
      model:
        refId: B
        type: math
        expression: is_null($A) == 0
  - uid: tokentail-llmthroughputdecay
    title: LlmThroughputDecay
    condition: B
    for: 0s
    keepFiringFor: 2m
    missing_series_evals_to_resolve: 13
    noDataState: OK
    execErrState: Error
    labels:
      severity: warning
      summary: ""
    annotations:
      summary: "{{ $labels.server }}{{ with $labels.worker }} ({{ . }}){{ end }} on {{ $labels.host }} has slowed over hours{{ with $labels.summary }}. {{ . }}{{ end }}"
      description: Look at the speculative accept length and at how long the server has been up.
      runbook: docs/alerts.md#llmthroughputdecay
      runbook_url: docs/alerts.md#llmthroughputdecay
      dashboard_url: "{{ externalURL | reReplaceAll \"/$\" \"\" }}/d/tokentail-server?var-host={{ urlquery $labels.host }}&var-server={{ urlquery $labels.server }}"
    data:
    - refId: A
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: A
        instant: true
        range: false
        expr: |
          topk without (summary) (1, max without (job, instance, pod, kind) (
            llm_incident_info{kind="decay"} or ignoring (summary) llm_incident_active{kind="decay"}
          ))
          unless on (host) max_over_time(tokentail_agent_lag_bytes[3m]) > 1e6
    - refId: B
      datasourceUid: __expr__
      model:
        refId: B
        type: math
        expression: is_null($A) == 0
  - uid: tokentail-llmserverslowerthanpeers
    title: LlmServerSlowerThanPeers
    condition: B
    for: 0s
    keepFiringFor: 2m
    missing_series_evals_to_resolve: 13
    noDataState: OK
    execErrState: Error
    labels:
      severity: warning
      summary: ""
    annotations:
      summary: "{{ $labels.server }}{{ with $labels.worker }} ({{ . }}){{ end }} on {{ $labels.host }} is slower than its peers{{ with $labels.summary }}. {{ . }}{{ end }}"
      description: "Compare its hardware, version and flags with theirs. If it is meant to differ, set peers-by in the objectives."
      runbook: docs/alerts.md#llmserverslowerthanpeers
      runbook_url: docs/alerts.md#llmserverslowerthanpeers
      dashboard_url: "{{ externalURL | reReplaceAll \"/$\" \"\" }}/d/tokentail-server?var-host={{ urlquery $labels.host }}&var-server={{ urlquery $labels.server }}"
    data:
    - refId: A
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: A
        instant: true
        range: false
        expr: |
          topk without (summary) (1, max without (job, instance, pod, kind) (
            llm_incident_info{kind=~"slower_than_peers|slow_rollout"}
            or ignoring (summary) llm_incident_active{kind=~"slower_than_peers|slow_rollout"}
          ))
          unless on (host) max_over_time(tokentail_agent_lag_bytes[3m]) > 1e6
    - refId: B
      datasourceUid: __expr__
      model:
        refId: B
        type: math
        expression: is_null($A) == 0
  - uid: tokentail-llmserveroverloaded
    title: LlmServerOverloaded
    condition: B
    for: 0s
    keepFiringFor: 2m
    missing_series_evals_to_resolve: 13
    noDataState: OK
    execErrState: Error
    labels:
      severity: warning
      summary: ""
    annotations:
      summary: "{{ $labels.server }}{{ with $labels.worker }} ({{ . }}){{ end }} on {{ $labels.host }} is overloaded{{ with $labels.summary }}. {{ . }}{{ end }}"
      description: "It gets more work than it can do. Add a replica, or have the router send it less."
      runbook: docs/alerts.md#llmserveroverloaded
      runbook_url: docs/alerts.md#llmserveroverloaded
      dashboard_url: "{{ externalURL | reReplaceAll \"/$\" \"\" }}/d/tokentail-server?var-host={{ urlquery $labels.host }}&var-server={{ urlquery $labels.server }}"
    data:
    - refId: A
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: A
        instant: true
        range: false
        expr: |
          topk without (summary) (1, max without (job, instance, pod, kind) (
            llm_incident_info{kind="overloaded"} or ignoring (summary) llm_incident_active{kind="overloaded"}
          ))
          unless on (host) max_over_time(tokentail_agent_lag_bytes[3m]) > 1e6
    - refId: B
      datasourceUid: __expr__
      model:
        refId: B
        type: math
        expression: is_null($A) == 0
  - uid: tokentail-llmkvcachesaturated
    title: LlmKvCacheSaturated
    condition: B
    for: 0s
    keepFiringFor: 2m
    missing_series_evals_to_resolve: 13
    noDataState: OK
    execErrState: Error
    labels:
      severity: warning
      summary: ""
    annotations:
      summary: "{{ $labels.server }}{{ with $labels.worker }} ({{ . }}){{ end }} on {{ $labels.host }} has a full KV cache{{ with $labels.summary }}. {{ . }}{{ end }}"
      description: "Add a replica, admit fewer requests, or give the cache more memory."
      runbook: docs/alerts.md#llmkvcachesaturated
      runbook_url: docs/alerts.md#llmkvcachesaturated
      dashboard_url: "{{ externalURL | reReplaceAll \"/$\" \"\" }}/d/tokentail-server?var-host={{ urlquery $labels.host }}&var-server={{ urlquery $labels.server }}"
    data:
    - refId: A
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: A
        instant: true
        range: false
        expr: |
          topk without (summary) (1, max without (job, instance, pod, kind) (
            llm_incident_info{kind="cache_full"} or ignoring (summary) llm_incident_active{kind="cache_full"}
          ))
          unless on (host) max_over_time(tokentail_agent_lag_bytes[3m]) > 1e6
    - refId: B
      datasourceUid: __expr__
      model:
        refId: B
        type: math
        expression: is_null($A) == 0
  - uid: tokentail-llmhighttft
    title: LlmHighTtft
    condition: B
    for: 0s
    keepFiringFor: 2m
    missing_series_evals_to_resolve: 13
    noDataState: OK
    execErrState: Error
    labels:
      severity: warning
      summary: ""
    annotations:
      summary: "{{ $labels.server }} on {{ $labels.host }} is late with first tokens{{ with $labels.summary }}. {{ . }}{{ end }}"
      description: Long queue times mean too little capacity. Short ones mean long prompts or a cold prefix cache.
      runbook: docs/alerts.md#llmhighttft
      runbook_url: docs/alerts.md#llmhighttft
      dashboard_url: "{{ externalURL | reReplaceAll \"/$\" \"\" }}/d/tokentail-server?var-host={{ urlquery $labels.host }}&var-server={{ urlquery $labels.server }}"
    data:
    - refId: A
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: A
        instant: true
        range: false
        expr: |
          topk without (summary) (1, max without (job, instance, pod, kind) (
            llm_incident_info{kind="high_ttft"} or ignoring (summary) llm_incident_active{kind="high_ttft"}
          ))
          unless on (host) max_over_time(tokentail_agent_lag_bytes[3m]) > 1e6
    - refId: B
      datasourceUid: __expr__
      model:
        refId: B
        type: math
        expression: is_null($A) == 0
  - uid: tokentail-llmrequestsfailing
    title: LlmRequestsFailing
    condition: B
    for: 0s
    keepFiringFor: 2m
    missing_series_evals_to_resolve: 13
    noDataState: OK
    execErrState: Error
    labels:
      severity: critical
      summary: ""
    annotations:
      summary: "{{ $labels.server }} on {{ $labels.host }} is failing requests{{ with $labels.summary }}. {{ . }}{{ end }}"
      description: "Counted from request records, or else from POST requests that got a 5xx status. The server's log has the errors."
      runbook: docs/alerts.md#llmrequestsfailing
      runbook_url: docs/alerts.md#llmrequestsfailing
      dashboard_url: "{{ externalURL | reReplaceAll \"/$\" \"\" }}/d/tokentail-server?var-host={{ urlquery $labels.host }}&var-server={{ urlquery $labels.server }}"
    data:
    - refId: A
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: A
        instant: true
        range: false
        expr: |
          topk without (summary) (1, max without (job, instance, pod, kind) (
            llm_incident_info{kind="failing"} or ignoring (summary) llm_incident_active{kind="failing"}
          ))
          unless on (host) max_over_time(tokentail_agent_lag_bytes[3m]) > 1e6
    - refId: B
      datasourceUid: __expr__
      model:
        refId: B
        type: math
        expression: is_null($A) == 0
  - uid: tokentail-llmserverstalled
    title: LlmServerStalled
    condition: B
    for: 90s
    keepFiringFor: 2m
    missing_series_evals_to_resolve: 13
    noDataState: OK
    execErrState: Error
    labels:
      severity: critical
      summary: ""
    annotations:
      summary: "{{ $labels.server }} on {{ $labels.host }} has stalled{{ with $labels.summary }}. {{ . }}{{ end }}"
      description: "Health checks often still pass. Take it out of the router, save a stack dump, and restart it."
      runbook: docs/alerts.md#llmserverstalled
      runbook_url: docs/alerts.md#llmserverstalled
      dashboard_url: "{{ externalURL | reReplaceAll \"/$\" \"\" }}/d/tokentail-server?var-host={{ urlquery $labels.host }}&var-server={{ urlquery $labels.server }}"
    data:
    - refId: A
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: A
        instant: true
        range: false
        expr: |
          topk without (summary) (1, max without (job, instance, pod, kind) (
            llm_incident_info{kind="stalled"} or ignoring (summary) llm_incident_active{kind="stalled"}
          ))
    - refId: B
      datasourceUid: __expr__
      model:
        refId: B
        type: math
        expression: is_null($A) == 0
  - uid: tokentail-llmserverunhealthy
    title: LlmServerUnhealthy
    condition: B
    for: 2m
    keepFiringFor: 2m
    missing_series_evals_to_resolve: 13
    noDataState: OK
    execErrState: Error
    labels:
      severity: warning
      summary: ""
    annotations:
      summary: "{{ $labels.server }} on {{ $labels.host }} is unhealthy{{ with $labels.summary }}. {{ . }}{{ end }}"
      description: "A very long prefill can cause this. If it does not clear, treat it as a stall."
      runbook: docs/alerts.md#llmserverunhealthy
      runbook_url: docs/alerts.md#llmserverunhealthy
      dashboard_url: "{{ externalURL | reReplaceAll \"/$\" \"\" }}/d/tokentail-server?var-host={{ urlquery $labels.host }}&var-server={{ urlquery $labels.server }}"
    data:
    - refId: A
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: A
        instant: true
        range: false
        expr: |
          topk without (summary) (1, max without (job, instance, pod, kind) (
            llm_incident_info{kind="unhealthy"} or ignoring (summary) llm_incident_active{kind="unhealthy"}
          ))
          unless on (host) tokentail_agent_lag_bytes > 1e6
    - refId: B
      datasourceUid: __expr__
      model:
        refId: B
        type: math
        expression: is_null($A) == 0
  - uid: tokentail-llmserverstuckstarting
    title: LlmServerStuckStarting
    condition: B
    for: 0s
    keepFiringFor: 2m
    missing_series_evals_to_resolve: 13
    noDataState: OK
    execErrState: Error
    labels:
      severity: warning
      summary: ""
    annotations:
      summary: "{{ $labels.server }} on {{ $labels.host }} is stuck in its start{{ with $labels.summary }}. {{ . }}{{ end }}"
      description: "Its last lines say what it waits for. If its starts are this slow, raise max-start in the objectives."
      runbook: docs/alerts.md#llmserverstuckstarting
      runbook_url: docs/alerts.md#llmserverstuckstarting
      dashboard_url: "{{ externalURL | reReplaceAll \"/$\" \"\" }}/d/tokentail-server?var-host={{ urlquery $labels.host }}&var-server={{ urlquery $labels.server }}"
    data:
    - refId: A
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: A
        instant: true
        range: false
        expr: |
          topk without (summary) (1, max without (job, instance, pod, kind) (
            llm_incident_info{kind="stuck_starting"} or ignoring (summary) llm_incident_active{kind="stuck_starting"}
          ))
          unless on (host) max_over_time(tokentail_agent_lag_bytes[3m]) > 1e6
    - refId: B
      datasourceUid: __expr__
      model:
        refId: B
        type: math
        expression: is_null($A) == 0
  - uid: tokentail-llmserversilent
    title: LlmServerSilent
    condition: B
    for: 90s
    keepFiringFor: 2m
    missing_series_evals_to_resolve: 13
    noDataState: OK
    execErrState: Error
    labels:
      severity: warning
      summary: ""
    annotations:
      summary: "{{ $labels.server }} on {{ $labels.host }} is silent{{ with $labels.summary }}. {{ . }}{{ end }}"
      description: "Check that the node's log shipper runs. If it does, treat this as a stall."
      runbook: docs/alerts.md#llmserversilent
      runbook_url: docs/alerts.md#llmserversilent
      dashboard_url: "{{ externalURL | reReplaceAll \"/$\" \"\" }}/d/tokentail-server?var-host={{ urlquery $labels.host }}&var-server={{ urlquery $labels.server }}"
    data:
    - refId: A
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: A
        instant: true
        range: false
        expr: |
          topk without (summary) (1, max without (job, instance, pod, kind) (
            llm_incident_info{kind="silent"} or ignoring (summary) llm_incident_active{kind="silent"}
          ))
    - refId: B
      datasourceUid: __expr__
      model:
        refId: B
        type: math
        expression: is_null($A) == 0
  - uid: tokentail-llmservercrashed
    title: LlmServerCrashed
    condition: B
    for: 0s
    keepFiringFor: 1m
    missing_series_evals_to_resolve: 7
    noDataState: OK
    execErrState: Error
    labels:
      severity: critical
      summary: ""
    annotations:
      summary: "{{ $labels.server }} on {{ $labels.host }} went down{{ with $labels.summary }}. {{ . }}{{ end }}"
      description: "The alert lasts while the server is down, and for 10 minutes if it came straight back. Its log has the traceback."
      runbook: docs/alerts.md#llmservercrashed
      runbook_url: docs/alerts.md#llmservercrashed
      dashboard_url: "{{ externalURL | reReplaceAll \"/$\" \"\" }}/d/tokentail-server?var-host={{ urlquery $labels.host }}&var-server={{ urlquery $labels.server }}"
    data:
    - refId: A
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: A
        instant: true
        range: false
        expr: |
          topk by (cluster, host, server) (1, max without (job, instance, pod, kind) (
            llm_incident_info{kind="crashed"} or ignoring (summary) llm_incident_active{kind="crashed"}
            or on (cluster, host, server) llm_recent_crash_info
          ))
    - refId: B
      datasourceUid: __expr__
      model:
        refId: B
        type: math
        expression: is_null($A) == 0
  - uid: tokentail-tokentaillogunrecognised
    title: TokentailLogUnrecognised
    condition: B
    for: 2m
    keepFiringFor: 2m
    missing_series_evals_to_resolve: 13
    noDataState: OK
    execErrState: Error
    labels:
      severity: warning
      summary: ""
    annotations:
      summary: "The log of {{ $labels.server }} on {{ $labels.host }} is not understood{{ with $labels.summary }}. {{ . }}{{ end }}"
      description: Its speed and load are unwatched. A new version or logging setting has probably changed its lines.
      runbook: docs/alerts.md#tokentaillogunrecognised
      runbook_url: docs/alerts.md#tokentaillogunrecognised
      dashboard_url: "{{ externalURL | reReplaceAll \"/$\" \"\" }}/d/tokentail-server?var-host={{ urlquery $labels.host }}&var-server={{ urlquery $labels.server }}"
    data:
    - refId: A
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: A
        instant: true
        range: false
        expr: |
          topk without (summary) (1, max without (job, instance, pod, kind) (
            llm_incident_info{kind="unrecognised"} or ignoring (summary) llm_incident_active{kind="unrecognised"}
          ))
          unless on (host) max_over_time(tokentail_agent_lag_bytes[3m]) > 1e6
    - refId: B
      datasourceUid: __expr__
      model:
        refId: B
        type: math
        expression: is_null($A) == 0
  - uid: tokentail-llmmodelthroughputdrop
    title: LlmModelThroughputDrop
    condition: B
    for: 0s
    keepFiringFor: 2m
    missing_series_evals_to_resolve: 13
    noDataState: OK
    execErrState: Error
    labels:
      severity: critical
      summary: ""
    annotations:
      summary: "{{ $values.A.Value | humanizePercentage }} of the serving servers of {{ $labels.model }} are slow{{ with $labels.summary }}. One of them: {{ . }}{{ end }}"
      description: "After a rollout, compare the new version, flags and hardware with the old. Otherwise look for what the servers share."
      runbook: docs/alerts.md#llmmodelthroughputdrop
      runbook_url: docs/alerts.md#llmmodelthroughputdrop
      dashboard_url: "{{ externalURL | reReplaceAll \"/$\" \"\" }}/d/tokentail-fleet?var-model={{ urlquery $labels.model }}"
    data:
    - refId: A
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: A
        instant: true
        range: false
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
    - refId: B
      datasourceUid: __expr__
      model:
        refId: B
        type: math
        expression: is_null($A) == 0
- name: tokentail-models
  folder: tokentail
  interval: 1m
  rules:
  - uid: tokentail-llmserveridlewhilepeersbusy
    title: LlmServerIdleWhilePeersBusy
    condition: B
    for: 5m
    keepFiringFor: 1m
    missing_series_evals_to_resolve: 2
    noDataState: OK
    execErrState: Error
    labels:
      severity: warning
    annotations:
      summary: "{{ $labels.server }} on {{ $labels.host }} is idle while the other servers of {{ $labels.model }} run {{ $values.A.Value | printf \"%.0f\" }} requests each"
      description: "It has hung with an empty queue, was killed without a last line, or gets no traffic from the router. Send it a request."
      runbook: docs/alerts.md#llmserveridlewhilepeersbusy
      runbook_url: docs/alerts.md#llmserveridlewhilepeersbusy
      dashboard_url: "{{ externalURL | reReplaceAll \"/$\" \"\" }}/d/tokentail-server?var-host={{ urlquery $labels.host }}&var-server={{ urlquery $labels.server }}"
    data:
    - refId: A
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: A
        instant: true
        range: false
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
    - refId: B
      datasourceUid: __expr__
      model:
        refId: B
        type: math
        expression: is_null($A) == 0
  - uid: tokentail-llmmodeldown
    title: LlmModelDown
    condition: B
    for: 5m
    missing_series_evals_to_resolve: 1
    noDataState: OK
    execErrState: Error
    labels:
      severity: critical
    annotations:
      summary: "No server of {{ $labels.model }} is up, of {{ $values.A.Value | humanize }} that were in the last hour"
      description: "All are stalled, crashed, unhealthy, stopped or gone, or have been starting for 20 minutes. After an hour the model counts as retired."
      runbook: docs/alerts.md#llmmodeldown
      runbook_url: docs/alerts.md#llmmodeldown
      dashboard_url: "{{ externalURL | reReplaceAll \"/$\" \"\" }}/d/tokentail-fleet?var-model={{ urlquery $labels.model }}"
    data:
    - refId: A
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: A
        instant: true
        range: false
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
    - refId: B
      datasourceUid: __expr__
      model:
        refId: B
        type: math
        expression: is_null($A) == 0
- name: tokentail-benchmarks
  folder: tokentail
  interval: 2m
  rules:
  - uid: tokentail-llmbenchmarkregression
    title: LlmBenchmarkRegression
    condition: B
    for: 2m
    missing_series_evals_to_resolve: 1
    noDataState: OK
    execErrState: Error
    labels:
      severity: warning
    annotations:
      summary: "The last {{ $labels.measure }} {{ if match \"ttft|tpot\" $labels.measure }}latency{{ else }}rate{{ end }} in {{ $labels.server }}{{ with $labels.tag }} ({{ . }}){{ end }} is {{ $values.A.Value | humanizePercentage }} {{ if match \"ttft|tpot\" $labels.measure }}above{{ else }}below{{ end }} the median of like runs"
      description: "Like runs share a source, tool, model, tag, workload, concurrency and request rate. Repeat the run, then compare builds."
      runbook: docs/alerts.md#llmbenchmarkregression
      runbook_url: docs/alerts.md#llmbenchmarkregression
      dashboard_url: "{{ externalURL | reReplaceAll \"/$\" \"\" }}/d/tokentail-benchmarks?var-host={{ urlquery $labels.host }}&var-server={{ urlquery $labels.server }}{{ with $labels.tag }}&var-tag={{ urlquery . }}{{ end }}"
    data:
    - refId: A
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: A
        instant: true
        range: false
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
    - refId: B
      datasourceUid: __expr__
      model:
        refId: B
        type: math
        expression: is_null($A) == 0
- name: tokentail-pipeline
  folder: tokentail
  interval: 30s
  rules:
  - uid: tokentail-tokentailpipelinedown
    title: TokentailPipelineDown
    condition: B
    for: 2m
    keepFiringFor: 1m
    missing_series_evals_to_resolve: 3
    noDataState: OK
    execErrState: Error
    labels:
      severity: critical
    annotations:
      summary: "{{ $values.A.Value | humanizePercentage }} of the agents are not heard: Kafka is probably unreachable, and no server alert can fire for their hosts"
      description: "Agents resume where they stopped once Kafka is back. With a single agent, check that it runs."
      runbook: docs/alerts.md#tokentailpipelinedown
      runbook_url: docs/alerts.md#tokentailpipelinedown
      dashboard_url: "{{ externalURL | reReplaceAll \"/$\" \"\" }}/d/tokentail-pipeline"
    data:
    - refId: A
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: A
        instant: true
        range: false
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
    - refId: B
      datasourceUid: __expr__
      model:
        refId: B
        type: math
        expression: is_null($A) == 0
  - uid: tokentail-tokentailagentsilent
    title: TokentailAgentSilent
    condition: B
    for: 3m
    missing_series_evals_to_resolve: 1
    noDataState: OK
    execErrState: Error
    labels:
      severity: critical
    annotations:
      summary: "The agent on {{ $labels.host }} has sent no heartbeat for over 3 minutes, so its servers are unwatched"
      description: "It did not stop cleanly. The machine may be down, and its servers with it."
      runbook: docs/alerts.md#tokentailagentsilent
      runbook_url: docs/alerts.md#tokentailagentsilent
      dashboard_url: "{{ externalURL | reReplaceAll \"/$\" \"\" }}/d/tokentail-pipeline?var-host={{ urlquery $labels.host }}"
    data:
    - refId: A
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: A
        instant: true
        range: false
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
    - refId: B
      datasourceUid: __expr__
      model:
        refId: B
        type: math
        expression: is_null($A) == 0
  - uid: tokentail-tokentailagentlagging
    title: TokentailAgentLagging
    condition: B
    for: 10m
    missing_series_evals_to_resolve: 1
    noDataState: OK
    execErrState: Error
    labels:
      severity: warning
    annotations:
      summary: "The agent on {{ $labels.host }} is {{ $values.A.Value | humanize1024 }}B behind its files"
      description: "Alerts on speed, cache and requests are held back for this host until it catches up."
      runbook: docs/alerts.md#tokentailagentlagging
      runbook_url: docs/alerts.md#tokentailagentlagging
      dashboard_url: "{{ externalURL | reReplaceAll \"/$\" \"\" }}/d/tokentail-pipeline?var-host={{ urlquery $labels.host }}"
    data:
    - refId: A
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: A
        instant: true
        range: false
        expr: |
          max without (job, instance, pod) (tokentail_agent_lag_bytes) > 1e6
          unless on (host) tokentail_agent_up == 0
    - refId: B
      datasourceUid: __expr__
      model:
        refId: B
        type: math
        expression: is_null($A) == 0
  - uid: tokentail-tokentailbyteslost
    title: TokentailBytesLost
    condition: B
    for: 0s
    missing_series_evals_to_resolve: 1
    noDataState: OK
    execErrState: Error
    labels:
      severity: warning
    annotations:
      summary: "The agent on {{ $labels.host }} lost about {{ $values.A.Value | humanize1024 }}B of logs in the last 15 minutes"
      description: Files were removed before they were read. The agent's own log names them.
      runbook: docs/alerts.md#tokentailbyteslost
      runbook_url: docs/alerts.md#tokentailbyteslost
      dashboard_url: "{{ externalURL | reReplaceAll \"/$\" \"\" }}/d/tokentail-pipeline?var-host={{ urlquery $labels.host }}"
    data:
    - refId: A
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: A
        instant: true
        range: false
        expr: |
          sum without (job, instance, pod) (increase(tokentail_agent_lost_bytes_total[15m])) > 0
    - refId: B
      datasourceUid: __expr__
      model:
        refId: B
        type: math
        expression: is_null($A) == 0
  - uid: tokentail-tokentailloggap
    title: TokentailLogGap
    condition: B
    for: 0s
    missing_series_evals_to_resolve: 1
    noDataState: OK
    execErrState: Error
    labels:
      severity: info
    annotations:
      summary: "Files on {{ $labels.host }} were truncated or removed with no copy ({{ $values.A.Value | printf \"%.0f\" }} in the last 15 minutes)"
      description: "Lines written just before that may be missing. Rotate by renaming, and keep at least one rotated file."
      runbook: docs/alerts.md#tokentailloggap
      runbook_url: docs/alerts.md#tokentailloggap
      dashboard_url: "{{ externalURL | reReplaceAll \"/$\" \"\" }}/d/tokentail-pipeline?var-host={{ urlquery $labels.host }}"
    data:
    - refId: A
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: A
        instant: true
        range: false
        expr: |
          sum without (job, instance, pod) (increase(tokentail_agent_gaps_total[15m])) > 0
    - refId: B
      datasourceUid: __expr__
      model:
        refId: B
        type: math
        expression: is_null($A) == 0
  - uid: tokentail-tokentaillogblocked
    title: TokentailLogBlocked
    condition: B
    for: 2m
    missing_series_evals_to_resolve: 1
    noDataState: OK
    execErrState: Error
    labels:
      severity: warning
    annotations:
      summary: "Kafka refuses a record of {{ $values.A.Value | humanize }} of the logs of the agent {{ $labels.instance }}"
      description: "Those logs wait, and their servers are unwatched. The agent's own log names them and the cause."
      runbook: docs/alerts.md#tokentaillogblocked
      runbook_url: docs/alerts.md#tokentaillogblocked
      dashboard_url: "{{ externalURL | reReplaceAll \"/$\" \"\" }}/d/tokentail-pipeline"
    data:
    - refId: A
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: A
        instant: true
        range: false
        expr: |
          tokentail_ingest_blocked_logs > 0
    - refId: B
      datasourceUid: __expr__
      model:
        refId: B
        type: math
        expression: is_null($A) == 0
  - uid: tokentail-tokentailexporterlagging
    title: TokentailExporterLagging
    condition: B
    for: 10m
    missing_series_evals_to_resolve: 1
    noDataState: OK
    execErrState: Error
    labels:
      severity: warning
    annotations:
      summary: "The exporter {{ $labels.instance }} is {{ $values.A.Value | humanize }} records behind Kafka"
      description: "Its servers are shown as they were some time ago, or not at all. Give it more CPU, or add an exporter to the group."
      runbook: docs/alerts.md#tokentailexporterlagging
      runbook_url: docs/alerts.md#tokentailexporterlagging
      dashboard_url: "{{ externalURL | reReplaceAll \"/$\" \"\" }}/d/tokentail-pipeline"
    data:
    - refId: A
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: A
        instant: true
        range: false
        expr: |
          tokentail_exporter_lag_records > 100000
    - refId: B
      datasourceUid: __expr__
      model:
        refId: B
        type: math
        expression: is_null($A) == 0
  - uid: tokentail-tokentailexportermissing
    title: TokentailExporterMissing
    condition: B
    for: 5m
    missing_series_evals_to_resolve: 1
    noDataState: OK
    execErrState: Error
    labels:
      severity: critical
    annotations:
      summary: "Prometheus has scraped no tokentail exporter for 5 minutes, so no other tokentail alert can fire"
      description: "Check that `tokentail export` or `tokentail run` is running, and that its `--listen` address is a scrape target."
      runbook: docs/alerts.md#tokentailexportermissing
      runbook_url: docs/alerts.md#tokentailexportermissing
      dashboard_url: "{{ externalURL | reReplaceAll \"/$\" \"\" }}/d/tokentail-pipeline"
    data:
    - refId: A
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: A
        instant: true
        range: false
        expr: |
          absent(tokentail_exporter_ready)
          unless on () (tokentail_agent_up or llm_server_state{state="serving"})
    - refId: B
      datasourceUid: __expr__
      model:
        refId: B
        type: math
        expression: is_null($A) == 0
