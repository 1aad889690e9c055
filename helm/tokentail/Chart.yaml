apiVersion: v2
name: tokentail
description: Tails LLM server logs and benchmark results into Kafka, and exports Prometheus metrics.
type: application
version: 0.3.0
appVersion: 0.3.0
keywords: [llm, sglang, vllm, kafka, prometheus]
