package tokentail.exporter.http;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.List;
import tokentail.exporter.metrics.FleetView;
import tokentail.exporter.metrics.Labels;
import tokentail.exporter.metrics.ResultsView;
import tokentail.exporter.metrics.ServerView;
import tokentail.exporter.pages.PageJson;
import tokentail.exporter.results.LikeRuns;
import tokentail.exporter.results.ResultSource;
import tokentail.exporter.results.Run;
import tokentail.exporter.results.RunKind;

/** The like runs that a live fleet holds. */
final class LiveResults {
  private LiveResults() {}

  static List<LikeRuns> of(FleetView fleet, Query query) {
    List<LikeRuns> all = new ArrayList<>();
    for (ServerView file : fleet.servers()) {
      file.benchmarks().stream()
          .filter(runs -> !runs.superseded())
          .forEach(runs -> add(all, file, runs.labels(), runs.likeRuns(), query));
      for (ResultsView.RowsView rows : file.results().rows()) {
        if (rows.standAlone()) {
          add(
              all,
              file,
              rows.labels(),
              List.of(Run.of(rows.figures(), label(file, "server"), file.lastEventMillis())),
              query);
        }
      }
    }
    return all;
  }

  private static void add(
      List<LikeRuns> all, ServerView file, Labels own, List<Run> runs, Query query) {
    if (query.matches(String.join(" ", file.labels().values()), String.join(" ", own.values()))) {
      String collection = requireNonNullElse(file.results().collection(), label(file, "server"));
      all.add(
          new LikeRuns(
              new ResultSource(label(file, "host"), PageJson.ownLabels(file.labels()), collection),
              RunKind.of(name -> own.get(name) != null ? own.get(name) : file.labels().get(name)),
              runs));
    }
  }

  private static String label(ServerView file, String name) {
    return requireNonNullElse(file.labels().get(name), "");
  }
}
