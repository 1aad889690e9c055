package tokentail.exporter.report;

import com.fasterxml.jackson.annotation.JsonPropertyOrder;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.csv.CsvMapper;
import com.fasterxml.jackson.dataformat.csv.CsvSchema;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tokentail.events.text.Words;
import tokentail.exporter.pages.PageJson;
import tokentail.exporter.pages.Terminal;
import tokentail.exporter.results.Quantity;

/** The usage of each model and day, for a terminal and for a spreadsheet. */
final class UsageTable {
  private static final List<String> HEADINGS =
      List.of(
          "Model",
          "Day",
          "Requests",
          "Failed",
          "Prompt tokens",
          "Generated",
          "Busy",
          "Available",
          "Replicas",
          "Cost of 1M");

  /** A row of the CSV. */
  @JsonPropertyOrder("model")
  record CsvRow(String model, @JsonUnwrapped ModelUsage.Day day) {}

  private UsageTable() {}

  static String text(List<ModelUsage> models) {
    List<List<String>> rows = new ArrayList<>(List.of(HEADINGS));
    models.forEach(model -> model.days().forEach(day -> rows.add(cells(model.model(), day))));
    boolean estimates =
        models.stream().flatMap(model -> model.days().stream()).anyMatch(ModelUsage.Day::estimated);
    // A column that no row has a figure for is left out.
    List<Integer> shown =
        IntStream.range(0, HEADINGS.size())
            .filter(i -> rows.stream().skip(1).anyMatch(row -> !row.get(i).equals("-")))
            .boxed()
            .toList();
    return "\nUsage"
        + (estimates ? " (~ marks an estimate)" : "")
        + "\n"
        + Terminal.table(rows.stream().map(row -> shown.stream().map(row::get).toList()).toList());
  }

  private static List<String> cells(String model, ModelUsage.Day day) {
    String about = day.estimated() ? "~" : "";
    Double availability = day.availability();
    Double objective = day.availabilityObjective();
    Double cost = day.costPerMillionTokens();
    return List.of(
        Terminal.text(model),
        day.date(),
        count("", day.requests()),
        count("", day.failedRequests()),
        count(about, day.promptTokens()),
        count(about, day.generatedTokens()),
        day.busyShare() == null ? "-" : Words.percent(day.busyShare()),
        availability == null
            ? "-"
            : exactPercent(availability)
                + (objective != null && availability < objective
                    ? ", under " + exactPercent(objective)
                    : ""),
        count("", day.replicas())
            + (day.replicasNeeded() == null || day.replicasNeeded().equals(day.replicas())
                ? ""
                : ", needs " + day.replicasNeeded()),
        cost == null ? "-" : about + Quantity.digits(cost));
  }

  private static String count(String prefix, @Nullable Long count) {
    return count == null ? "-" : prefix + Words.amount((double) count);
  }

  private static String exactPercent(double share) {
    return BigDecimal.valueOf(share).movePointRight(2).stripTrailingZeros().toPlainString() + "%";
  }

  static String csv(List<ModelUsage> models) {
    List<String> columns =
        List.of(
            "model",
            "date",
            "requests",
            "failed_requests",
            "prompt_tokens",
            "cached_tokens",
            "generated_tokens",
            "busy_share",
            "availability",
            "replicas",
            "replicas_needed",
            "cost_per_million_tokens",
            "availability_objective",
            "estimated");
    CsvSchema schema =
        CsvSchema.builder()
            .addColumns(columns, CsvSchema.ColumnType.STRING)
            .setUseHeader(true)
            .build();
    List<JsonNode> rows =
        models.stream()
            .<JsonNode>flatMap(
                model ->
                    model.days().stream()
                        .map(day -> PageJson.live(new CsvRow(asText(model.model()), day))))
            .toList();
    try {
      return new CsvMapper().writer(schema).writeValueAsString(rows);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * A spreadsheet runs a cell that begins like a formula, also after a separator of its own locale.
   */
  private static String asText(String name) {
    return Terminal.text(name).replaceAll("(^|;)(\\s*[=+\\-@])", "$1'$2");
  }
}
