package tokentail.ingest.parse.results;

import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tokentail.ingest.parse.json.Json;
import tokentail.ingest.parse.json.JsonPath;
import tokentail.ingest.parse.text.Dates;

/** The result formats, told apart by their keys. */
public final class Formats {
  /** The first that fits is taken, so the loosest come last. */
  static final List<Mapping> MAPPINGS =
      List.of(
          LlamaBench.TEST,
          LlamaBench.TABLE_ROW,
          LlamaBatchedBench.TEST,
          ServingBench.VLLM,
          ServingBench.SGLANG,
          OfflineBench.VLLM_THROUGHPUT,
          OfflineBench.VLLM_LATENCY,
          OfflineBench.SGLANG_ONE_BATCH,
          OfflineBench.SGLANG_ONE_BATCH_SERVER,
          Aiperf.RECORD,
          Aiperf.SUMMARY,
          Aiperf.GENAI_PERF,
          Guidellm.REPORT,
          Llmperf.SUMMARY,
          Evalscope.SUMMARY,
          InferencePerf.SUMMARY,
          GenaiBench.IN_MILLIS,
          GenaiBench.IN_SECONDS,
          HomeMade.SWEEP,
          HomeMade.PP_TG,
          SummaryRows.RUN,
          HomeMade.REQUEST);

  private final ResultFields outer;

  /** If {@code live}, the user has said that request records are a server's traffic. */
  public Formats(Dates dates, double bareUnitSeconds, boolean live, Consumer<String> advice) {
    outer = new ResultFields(dates, bareUnitSeconds, live, advice);
  }

  /** The paths that any format reads. */
  public static List<JsonPath> jsonPaths() {
    return MAPPINGS.stream().flatMap(mapping -> mapping.paths().stream()).toList();
  }

  /** The events of figures that were gathered from text, or null if they are too few. */
  @Nullable Results read(Mapping mapping, Map<String, String> figures) {
    return mapping.read(Json.of(figures, mapping.schema()), outer);
  }

  /** The events of an object, or null if it is of no known format. */
  public @Nullable Results read(Json json) {
    Results results = null;
    for (int i = 0; i < MAPPINGS.size() && results == null; i++) {
      results = MAPPINGS.get(i).read(json, outer);
    }
    return results;
  }
}
