import { small } from "./dom.js";
import { amount, seconds } from "./format.js";
import { table } from "./table.js";

/** @type {Record<string, [string, (n: number) => string]>} */
const MEASURES = {
  ttft_seconds: ["Time to first token", seconds],
  duration_seconds: ["Whole request", seconds],
  queue_seconds: ["Wait in the queue", seconds],
  speed_tps: ["Tokens/s", amount],
};

/** These engines time a request only from when they begin to read its prompt. */
const WITHOUT_QUEUE = ["llamacpp", "ollama"];

/** @type {(latency: Record<string, Percentiles>, engine: string | null | undefined) => HTMLElement} */
export function latencyTable(latency, engine) {
  const note = WITHOUT_QUEUE.includes(engine ?? "") && "without the wait in the queue";
  /** @type {Column<string>[]} */
  const columns = [
    { title: "Measure", narrow: "wide", cell: (name) => [MEASURES[name][0], small(name !== "speed_tps" && note)] },
    { title: "Requests", number: true, cell: (name) => [amount(latency[name].count)] },
    .../** @type {const} */ (["min", "p50", "p90", "p95", "p99", "max"]).map((rank) => ({
      title: rank,
      number: true,
      cell: (/** @type {string} */ name) => [MEASURES[name][1](latency[name][rank])],
    })),
  ];
  return table(
    columns,
    Object.keys(MEASURES).filter((name) => latency[name]),
  );
}
