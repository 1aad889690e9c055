global:
  scrape_interval: 15s
  evaluation_interval: 15s
  # The bases of the links in each alert, as a browser reaches them.
  external_labels:
    tokentail_runbook_url: http://127.0.0.1:9090/user/alerts.md
    tokentail_grafana_url: http://127.0.0.1:3000

rule_files: [rules.yml]

alerting:
  # Prometheus adds its external labels to every alert. These two are only for the links.
  alert_relabel_configs:
    - {action: labeldrop, regex: tokentail_.+_url}
  alertmanagers:
    - static_configs:
        - targets: ["alertmanager:9093"]

scrape_configs:
  - job_name: tokentail
    honor_labels: true
    static_configs:
      - targets: ["tokentail:9477"]
