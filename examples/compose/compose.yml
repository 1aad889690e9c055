# The demo fleet with Kafka, Prometheus, Alertmanager and Grafana around it. From the project's root:
#   mvn -DskipTests package
#   docker compose -f examples/compose/compose.yml up --build
# Live page: http://127.0.0.1:9477  Prometheus: http://127.0.0.1:9090  Grafana: http://127.0.0.1:3000
# Alertmanager: http://127.0.0.1:9093
name: tokentail

services:
  kafka:
    image: apache/kafka:4.1.0
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      # Kafka's own topics ask for three brokers by default, and transactions need them.
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server, "kafka:9092", --list]
      interval: 10s
      timeout: 10s
      retries: 12

  tokentail:
    build: ../..
    image: tokentail:0.3.0
    pull_policy: build
    # For your own logs: mount them, and change `demo` to `run, /logs`.
    command: [demo, "--bootstrap-servers=kafka:9092", --host-name=demo]
    depends_on:
      kafka: {condition: service_healthy}
    ports: ["127.0.0.1:9477:9477"]

  prometheus:
    image: prom/prometheus:v3.5.0
    # It serves the manual under /user/, for the alerts' runbook links.
    command: [--config.file=/etc/prometheus/prometheus.yml, --storage.tsdb.path=/prometheus, --web.user-assets=/docs]
    volumes:
      - ../../docs:/docs:ro
      - ./prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ../../grafana-dashboards/alerts/rules.yml:/etc/prometheus/rules.yml:ro
    ports: ["127.0.0.1:9090:9090"]

  alertmanager:
    image: prom/alertmanager:v0.28.1
    volumes:
      - ./alertmanager.yml:/etc/alertmanager/alertmanager.yml:ro
    extra_hosts: ["host.docker.internal:host-gateway"]
    ports: ["127.0.0.1:9093:9093"]

  grafana:
    # The alert file needs 12.1.2 or later.
    image: grafana/grafana:12.3.1
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /var/lib/grafana/dashboards/tokentail/fleet.json
    volumes:
      - ../../grafana-dashboards/provisioning/datasources.yml:/etc/grafana/provisioning/datasources/tokentail.yml:ro
      - ../../grafana-dashboards/provisioning/dashboards.yml:/etc/grafana/provisioning/dashboards/tokentail.yml:ro
      - ../../grafana-dashboards/alerts/grafana-rules.yml:/etc/grafana/provisioning/alerting/tokentail.yml:ro
      - ../../grafana-dashboards/dashboards:/var/lib/grafana/dashboards/tokentail:ro
    depends_on: [prometheus]
    ports: ["127.0.0.1:3000:3000"]
