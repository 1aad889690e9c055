package tokentail.exporter.report;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tokentail.exporter.detect.IncidentKind;
import tokentail.exporter.pages.AdviceRow;
import tokentail.exporter.pages.PathRow;
import tokentail.exporter.pages.ResultBlock;

/**
 * What happened in a set of logs. Its components are the keys of the report's JSON.
 *
 * @param v the version of that JSON
 * @param counts of all incidents, also those that were too many to list
 */
public record Report(
    int v,
    String verdict,
    boolean incomplete,
    @Nullable Instant from,
    @Nullable Instant to,
    Map<IncidentKind, Long> counts,
    List<ReportedIncident> incidents,
    List<ReportedGroup> groups,
    List<AdviceRow> advice,
    List<ModelUsage> models,
    List<ReportedServer> servers,
    List<ResultBlock> results,
    List<PathRow> files) {
  /** Whether it found nothing to tell of. */
  public boolean isEmpty() {
    return servers.isEmpty() && results.isEmpty();
  }
}
