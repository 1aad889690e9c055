# tokentail run --config examples/tokentail.yml
# Any option can be a key here, spelled as its flag. Relative paths start at the working folder.

listen: 127.0.0.1:9477
idle-after: 30s

# Without these, tokentail runs an embedded broker.
# bootstrap-servers: [kafka-1:9092, kafka-2:9092]
# kafka-config: /etc/tokentail/kafka.properties

sources:
  # A file, a folder or a glob. It need not exist yet.
  - paths: [examples/logs]
    labels: {team: search}

  # {name} matches like * and becomes a label.
  - paths: ["/var/log/llm/{pool}/{replica}.log"]
    exclude: ["/var/log/llm/*/debug.log"]
    server: "{pool}-{replica}"
    model: example-org/chat-8b # for logs that do not name it
    timezone: Europe/Berlin # for time stamps that name no zone
    # probe: "http://{replica}.llm.internal:30000" # asked whether it lives, once its log is quiet

  - paths: ["/data/bench/**/*.jsonl"]
    bare-unit: ms # of a ttft or latency whose name gives none

# Thresholds, by any label. For each key, the first matching entry that sets it wins.
objectives:
  - match: {model: "example-org/*"}
    min-speed: 5 # tokens/s for each request
    max-ttft: 20s
  - match: {pool: batch}
    ignore: [overloaded, high_ttft]
