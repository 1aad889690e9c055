# Sends critical alerts to a pager and warnings to a queue for the morning. Both receivers are
# webhooks on port 9095 of the Docker host: replace them with your own.
route:
  # Alerts of severity info stay here, and show only on Alertmanager's page.
  receiver: nobody
  # A fault that hits every server of a model is one message.
  group_by: [alertname, cluster, model]
  routes:
    - matchers: [severity="critical"]
      receiver: page
      group_wait: 10s
      group_interval: 1m
    - matchers: [severity="warning"]
      receiver: ticket
      repeat_interval: 24h

receivers:
  - name: nobody
  - name: page
    webhook_configs:
      - url: http://host.docker.internal:9095/page
  - name: ticket
    webhook_configs:
      - url: http://host.docker.internal:9095/ticket

inhibit_rules:
  # A worker that has slowed down is also slower than its peers.
  - source_matchers: [alertname="LlmThroughputDrop"]
    target_matchers: [alertname="LlmServerSlowerThanPeers"]
    equal: [cluster, host, server, worker]
  # A server whose log cannot be read looks idle.
  - source_matchers: [alertname="TokentailLogUnrecognised"]
    target_matchers: [alertname="LlmServerIdleWhilePeersBusy"]
    equal: [cluster, host, server]
