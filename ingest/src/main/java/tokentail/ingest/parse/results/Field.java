package tokentail.ingest.parse.results;

/** What a {@link Mapping} can fill in, of a request or a benchmark event. */
enum Field {
  TOOL(Kind.TEXT),
  ENGINE(Kind.TEXT),
  MODEL(Kind.TEXT),
  TAG(Kind.TEXT),
  WORKLOAD(Kind.TEXT),
  REQUEST_ID(Kind.TEXT),
  FINISH_REASON(Kind.TEXT),
  TIME(Kind.DATE),
  CONCURRENCY(Kind.NUMBER),
  REQUESTS(Kind.NUMBER),
  /** A count for a benchmark. For a request, 1 if it failed. */
  FAILED(Kind.NUMBER),
  PROMPT_TOKENS(Kind.NUMBER),
  COMPLETION_TOKENS(Kind.NUMBER),
  CACHED_TOKENS(Kind.NUMBER),
  DURATION(Kind.NUMBER),
  TTFT(Kind.NUMBER),
  QUEUE(Kind.NUMBER),
  TPOT(Kind.NUMBER),
  PREFILL_TPS(Kind.NUMBER),
  DECODE_TPS(Kind.NUMBER),
  OUTPUT_TPS(Kind.NUMBER),
  TOTAL_TPS(Kind.NUMBER),
  REQUESTS_PER_SECOND(Kind.NUMBER),
  REQUEST_RATE(Kind.NUMBER),
  /** A benchmark's other numbers, by name. */
  EXTRA(Kind.NUMBER);

  /** How a field's value is read. */
  enum Kind {
    TEXT,
    NUMBER,
    DATE
  }

  final Kind kind;

  Field(Kind kind) {
    this.kind = kind;
  }
}
