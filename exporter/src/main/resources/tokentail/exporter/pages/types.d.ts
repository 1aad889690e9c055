// The JSON that the pages draw. PageJson, ServerRecord and StatusReport write it.

type Child = Node | string | false | null | undefined;
type Figure = number | null | undefined;

interface Named {
  id: string;
  host: string;
  server: string;
  labels: Record<string, string>;
}

interface Incident extends Named {
  kind: string;
  worker?: string | null;
  start: string;
  end?: string | null;
  summary: string;
  file: string;
  offset: number;
  line?: number;
  seconds?: number;
  requests_affected?: number;
  lost_tokens?: number;
}

interface Start {
  time: string;
  model?: string;
  version?: string;
  settings: Record<string, number>;
  changes: { name: string; from: string; to: string }[];
}

type PlotColumn = "peak_throughput" | "throughput" | "speed" | "expected_speed" | "running" | "queued" | "token_usage";
type Plots = { step_seconds: number; gaps: number[] } & Partial<Record<PlotColumn, (number | null)[]>>;
type Load = Partial<Record<"running" | "queued" | "token_usage" | "speed" | "throughput", Figure>>;

interface Percentiles {
  count: number;
  min: number;
  p50: number;
  p90: number;
  p95: number;
  p99: number;
  max: number;
}

interface Capacity {
  most_running: number;
  min_speed: number;
  loads: { lines: number; running: number; speed: number; token_usage?: number }[];
  judged_up_to?: number;
  running_at_min_speed?: number;
  running_at_full_cache?: number;
}

/** What the view of one server needs, live or in a report. */
interface Server extends Named {
  engine?: string | null;
  model?: string | null;
  state: string;
  last: string;
  starts: Start[];
  plots: Plots;
}

interface ReportedServer extends Server {
  first: string;
  summary: string;
  incidents: number;
  states: [string, number][];
  peak: Load;
  requests?: number;
  failed_requests?: number;
  generated_tokens?: number;
  share_of_model?: number;
  latency?: Record<string, Percentiles>;
  capacity?: Capacity;
}

interface PathStatus {
  host?: string;
  path: string;
  files: number;
  lines_read: number;
  lines_recognised: number;
  problem?: string;
  reason?: string;
}

interface Findings {
  verdict: string;
  from?: string;
  to?: string;
  counts: Record<string, number>;
  incidents: Incident[];
  servers: ReportedServer[];
  files: PathStatus[];
}

interface LiveServer extends Named, Load {
  engine: string | null;
  model: string | null;
  file: string;
  state: string;
  note: string | null;
  stale: boolean;
  usual_speed: Figure;
  recent_requests: Figure;
  recent_failed_requests: Figure;
  last_event_age_seconds: number;
  last_busy?: Load;
  incidents?: Incident[];
  history: (number | null)[];
}

interface Rows<Row> {
  total: number;
  rows: Row[];
}

interface LiveBenchmark {
  server: string;
  host: string;
  model: string | null;
  tool: string;
  tag?: string;
  concurrency?: string;
  request_rate?: string;
  runs: number;
  prefill_tps: Figure;
  decode_tps: Figure;
  output_tps: Figure;
  total_tps: Figure;
  ttft_seconds?: number;
  ttft_statistic?: string;
}

interface RequestFile {
  server: string;
  host: string;
  model: string | null;
  requests: number;
  failed: number;
  prompt_tokens: Figure;
  generated_tokens: Figure;
}

interface Agent {
  host: string;
  state: string;
  lag_bytes: number;
  lost_bytes: number;
}

interface Status {
  ready: boolean;
  history_step_seconds: number;
  counts: Record<string, number>;
  totals: { servers: number; running: number; queued: number; throughput: number };
  servers: Rows<LiveServer>;
  incidents: Incident[];
  benchmarks: Rows<LiveBenchmark>;
  results: Rows<RequestFile>;
  agents: Rows<Agent>;
  paths: Rows<PathStatus>;
}

interface ServerStatus {
  ready: boolean;
  server?: Server & LiveServer;
  incidents: Incident[];
}

/** A column of a table. One with a key can be sorted by it. */
interface Column<Row> {
  title: string;
  key?: string;
  number?: boolean;
  /** What a narrow screen does with it: leave it out, or give it a line of its own. */
  narrow?: "hide" | "wide";
  cell: (row: Row) => Child[];
}

interface Order {
  key: string;
  descending: boolean;
}
