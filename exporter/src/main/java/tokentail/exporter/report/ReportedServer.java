package tokentail.exporter.report;

import com.fasterxml.jackson.annotation.JsonAnyGetter;
import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tokentail.exporter.detect.ServerState;
import tokentail.exporter.pages.Plots;
import tokentail.exporter.pages.ServerName;
import tokentail.exporter.pages.StartRow;

/**
 * How one server did. What its log does not show is null.
 *
 * @param state as its last line left it
 * @param states for a page only, as are the plots
 * @param shareOfModel its part of the tokens of all servers with its model, if there are others
 */
public record ReportedServer(
    @JsonUnwrapped ServerName name,
    @Nullable String engine,
    @Nullable String model,
    Instant first,
    Instant last,
    ServerState state,
    long incidents,
    boolean endsWithWorkInFlight,
    String summary,
    @Nullable Long requests,
    @Nullable Long failedRequests,
    @Nullable Long generatedTokens,
    Map<String, Double> peak,
    List<StartRow> starts,
    @Nullable Map<String, Percentiles> latency,
    @Nullable CapacityEstimate capacity,
    @Nullable List<Period> states,
    @Nullable Plots plots,
    @Nullable Double shareOfModel) {
  /** The exact statistics of one figure of its requests. */
  public record Percentiles(int count, @JsonAnyGetter Map<String, Double> statistics) {}

  /**
   * How its speed and its cache follow its load.
   *
   * @param limit what it met or would meet first: {@code cache}, {@code speed} or {@code running}
   */
  public record CapacityEstimate(
      long mostRunning,
      double minSpeed,
      List<LoadLevel> loads,
      @Nullable String limit,
      @Nullable Long runningAtLimit,
      String summary) {}

  /** The means of the lines with about the same number of requests running. */
  public record LoadLevel(
      long lines, @Nullable Double running, @Nullable Double speed, @Nullable Double tokenUsage) {}

  /** A time in one state, which ends so many seconds after the server's first line. */
  @JsonFormat(shape = JsonFormat.Shape.ARRAY)
  public record Period(ServerState state, long endSeconds) {}
}
