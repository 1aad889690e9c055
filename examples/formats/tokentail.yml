# Formats of your own. From the project's root:
#   tokentail parse --config examples/formats/tokentail.yml
sources:
  # LiteLLM's standard logging payload, one object a line.
  - paths: examples/formats/litellm.jsonl
    origin: log
    format:
      - when: [call_type ~ completion|responses, stream]
        fields:
          time: endTime
          model: model_group
          request_id: id
          prompt_tokens: prompt_tokens
          completion_tokens: completion_tokens
          ttft_seconds: {from: completionStartTime, minus: startTime}
          duration_seconds: {from: endTime, minus: startTime}
        failed: status == failure
        labels: {upstream: api_base, tenant: metadata.user_api_key_team_alias}
      # For an answer that was not streamed, completionStartTime is its end, so it has no TTFT.
      - when: call_type ~ completion|responses
        fields:
          time: endTime
          model: model_group
          request_id: id
          prompt_tokens: prompt_tokens
          completion_tokens: completion_tokens
          duration_seconds: {from: endTime, minus: startTime}
        failed: status == failure
        labels: {upstream: api_base, tenant: metadata.user_api_key_team_alias}

  # nginx's combined format, followed by rt=$request_time upstream=$upstream_addr.
  # After a retry that lists several upstreams, of which the last has answered.
  - paths: examples/formats/nginx.log
    origin: log
    format:
      pattern: '\[(?P<time>[^\]]+)\] "POST /v1/\S+ [^"]*" (?P<status>\d+) .* rt=(?P<duration>\S+) upstream=(?:\S+(?:,| :) )*(?P<upstream>[^\s,]+)'
      failed: status >= 500
      labels: [upstream]

  # The statistics that LMDeploy prints when its metrics are on.
  - paths: examples/formats/lmdeploy.log
    model: internlm3-8b
    format:
      engine: lmdeploy
      every: 10s
      pattern: '\[(?P<time>\S+ \S+) (?P<worker>[^\]]+)\] Avg thr \(in/out\): (?P<prompt_tps>\S+) / (?P<generation_tps>\S+) tokens/s, .*Engine \(running/waiting\): (?P<running_requests>\d+) / (?P<queued_requests>\d+), KV cache: (?P<token_usage>\S+%)(?:, Prefix cache hit rate: (?P<prefix_cache_hit_rate>\S+%))?'
