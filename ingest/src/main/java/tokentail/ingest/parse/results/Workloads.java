package tokentail.ingest.parse.results;

import static tokentail.events.Field.COMPLETION_TOKENS;
import static tokentail.events.Field.PROMPT_TOKENS;
import static tokentail.events.Field.REQUESTS;
import static tokentail.events.Field.WORKLOAD;

import java.util.Arrays;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tokentail.ingest.parse.json.JsonPath;
import tokentail.ingest.parse.text.Checked;

/** Names a run's data set and lengths, in words that are the same for like runs. */
final class Workloads {
  private Workloads() {}

  /** Gives {@code random in=1024 out=128}, as far as the parts are known. */
  static @Nullable String configured(@Nullable String dataSet, double input, double output) {
    return join(name(dataSet), length("in=", input), length("out=", output));
  }

  /**
   * Gives {@code in~1024 out~128} for mean lengths. They differ a little from run to run, so each
   * is rounded to the nearest power of two.
   */
  static @Nullable String measured(@Nullable String dataSet, double input, double output) {
    return join(name(dataSet), length("in~", coarse(input)), length("out~", coarse(output)));
  }

  /** As {@link #measured}, from a run's totals over the requests that succeeded. */
  static @Nullable String ofTotals(@Nullable String dataSet, ResultFields run) {
    double completed = run.get(REQUESTS) - run.failures();
    return measured(
        dataSet, run.get(PROMPT_TOKENS) / completed, run.get(COMPLETION_TOKENS) / completed);
  }

  /** Steps that fill the workload from the places at which a tool writes its settings. */
  static Mapping at(String dataSets, String inputs, String outputs) {
    JsonPath dataSet = JsonPath.of(dataSets);
    JsonPath input = JsonPath.of(inputs);
    JsonPath output = JsonPath.of(outputs);
    return Mapping.group()
        .then(
            (json, values) ->
                values.fillIn(
                    WORKLOAD,
                    configured(
                        json.get(dataSet).text(),
                        json.get(input).number(),
                        json.get(output).number())),
            dataSet,
            input,
            output);
  }

  static @Nullable String join(@Nullable String... parts) {
    return Checked.text(
        Arrays.stream(parts).filter(Objects::nonNull).collect(Collectors.joining(" ")));
  }

  /** A name or a path's last part. Anything with a space in it may be a prompt. */
  private static @Nullable String name(@Nullable String dataSet) {
    if (dataSet == null) {
      return null;
    }
    String name =
        dataSet.substring(Math.max(dataSet.lastIndexOf('/'), dataSet.lastIndexOf('\\')) + 1);
    return name.matches("[\\w.+-]{1,80}") ? name : null;
  }

  private static double coarse(double length) {
    return Math.pow(2, Math.rint(Math.log(length) / Math.log(2)));
  }

  private static @Nullable String length(String label, double tokens) {
    return tokens >= 1 && Double.isFinite(tokens) ? label + Math.round(tokens) : null;
  }
}
