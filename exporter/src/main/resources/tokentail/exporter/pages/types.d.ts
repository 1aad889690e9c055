// The JSON that the pages draw. PageJson, ReportBuilder and StatusReport write it.

type Child = Node | string | false | null | undefined;
type Figure = number | null | undefined;

interface Named {
  id: string;
  host: string;
  server: string;
  labels: Record<string, string>;
}

interface Incident extends Named {
  server_id: string;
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
  slowdown?: number;
  cost_since?: string;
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
  summary: string;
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
  cure?: string;
}

type Peer = Named & { plots: Plots };

interface Advice extends Named {
  kind: string;
  model?: string;
  also_on: string[];
  summary: string;
  change: string;
  busy_share: number;
  gain?: string;
}

interface Group {
  incidents: string[];
  summary: string;
  requests_affected?: number;
  lost_tokens?: number;
}

interface ModelDay {
  model: string;
  date: string;
  estimated: boolean;
  requests?: number;
  failed_requests?: number;
  prompt_tokens?: number;
  cached_tokens?: number;
  generated_tokens?: number;
  busy_share?: number;
  availability?: number;
  availability_objective?: number;
  replicas?: number;
  replicas_needed?: number;
  cost_per_million_tokens?: number;
}

interface ModelUsage {
  model: string;
  days: Omit<ModelDay, "model">[];
}

interface LiveModel {
  model: string;
  counts: Record<string, number>;
  running: number;
  queued: number;
  throughput: number;
  headroom?: number;
  fell_by?: number;
  what_fell?: string;
  history: number[];
}

interface Findings {
  groups: Group[];
  advice: Advice[];
  models: ModelUsage[];
  verdict: string;
  from?: string;
  to?: string;
  counts: Record<string, number>;
  incidents: Incident[];
  servers: ReportedServer[];
  results: ResultBlock[];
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

interface Sweep {
  name: string;
  by: string;
  latency?: string;
  knee?: number;
  levels: { load: number; throughput: number; seconds?: number }[];
}

interface RunKind {
  tag?: string;
  workload?: string;
  concurrency?: string;
  request_rate?: string;
  runs: number;
  requests: number;
  failed_requests: number;
  percentiles_of_latest?: number;
  figures: Record<string, number>;
  each_run: Record<string, number[] | undefined>;
}

interface ResultBlock {
  name: string;
  host: string;
  labels: Record<string, string>;
  files: number;
  engine?: string;
  model?: string;
  tool?: string;
  findings: string[];
  sweeps: Sweep[];
  kinds: RunKind[];
}

interface ComparedMeasure {
  cells: string[];
  verdict: string;
  regression: boolean;
}

interface Comparison {
  verdict: string;
  base: string;
  new: string;
  headings: string[];
  pairs: { name: string; notes: string[]; measures: Omit<ComparedMeasure, "cells">[] }[];
  /** By pair, and then by measure. */
  cells: string[][][];
  only_in_base: string[];
  only_in_new: string[];
}

interface Agent {
  host: string;
  state: string;
  lag_bytes: number;
  lost_bytes: number;
}

interface Status {
  ready: boolean;
  has_own_agent: boolean;
  history_step_seconds: number;
  counts: Record<string, number>;
  totals: { servers: number; running: number; queued: number; throughput: number };
  models: Rows<LiveModel>;
  groups: Rows<Group>;
  advice: Rows<Advice>;
  servers: Rows<LiveServer>;
  incidents: Incident[];
  like_runs: Rows<ResultBlock>;
  agents: Rows<Agent>;
  paths: Rows<PathStatus>;
}

interface ServerStatus {
  ready: boolean;
  server?: Server & LiveServer;
  peers: Peer[];
  groups: Rows<Group>;
  advice: Rows<Advice>;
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
