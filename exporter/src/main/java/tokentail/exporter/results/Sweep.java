package tokentail.exporter.results;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tokentail.events.text.Words;
import tokentail.exporter.labels.LabelText;

/**
 * Kinds of run that differ only in their load.
 *
 * @param family what they share
 * @param trait {@code concurrency} or {@code request_rate}
 * @param levels lightest first
 */
public record Sweep(RunKind family, String trait, List<Level> levels) {
  /** Home-made scripts often give the concurrency only in a tag, such as {@code c4-prose}. */
  private static final Pattern IN_TAG =
      Pattern.compile("(?i)(?<![a-z0-9])(?:c|conc|concurrency)[-_=]?(\\d{1,5})(?![a-z0-9.])");

  /** Past the knee, twice the load gives less than a fifth more throughput. */
  private static final double LEAST_GAIN = Math.log(1.2) / Math.log(2);

  /** A run that reaches this share of a setting of its client is held back by it. */
  private static final double REACHED = 0.9;

  private static final String NUMBER = "\\d+(\\.\\d+)?";

  /** One load, with the medians of its runs. */
  public record Level(double load, LikeRuns runs) {
    /** Output tokens a second, of all requests together. */
    @Nullable Double throughputTps(boolean closedLoop) {
      return runs.median(
          run -> {
            // Each of the clients sends its next request as soon as it has an answer.
            Double ofRows =
                closedLoop && run.rows() != null && run.rows().outputTps() != null
                    ? load * run.rows().outputTps()
                    : null;
            return Stream.of(run.outputTps(), run.decodeTps(), run.meanOutputTps(), ofRows)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
          });
    }

    @Nullable Double figure(Quantity quantity, String statistic) {
      return runs.median(run -> run.figures().get(new Measure(quantity, statistic)));
    }

    @Nullable Double typical(Quantity latency) {
      return runs.median(run -> run.typical(latency));
    }

    /** The mean if it is known, since the median of a level's few requests jumps about. */
    public @Nullable Double plotted(Quantity latency) {
      Double mean = figure(latency, "mean");
      return mean != null ? mean : typical(latency);
    }

    @Nullable Double speedTps() {
      Double speed = figure(Quantity.SPEED, "p50");
      Double perToken = typical(Quantity.TPOT);
      return speed != null || perToken == null || perToken == 0
          ? speed
          : Double.valueOf(1 / perToken);
    }
  }

  public static List<Sweep> among(List<LikeRuns> kinds) {
    List<Sweep> sweeps = new ArrayList<>();
    for (String trait : List.of("concurrency", "request_rate")) {
      Map<RunKind, TreeMap<Double, Level>> families = new LinkedHashMap<>();
      for (LikeRuns like : kinds) {
        RunKind kind = withConcurrencyOfTag(like.kind());
        String load = kind.get(trait);
        if (load != null && load.matches(NUMBER)) {
          Level level = new Level(Double.parseDouble(load), like);
          if (level.load() > 0
              && requireNonNullElse(level.throughputTps(trait.equals("concurrency")), 0.0) > 0) {
            families
                .computeIfAbsent(kind.with(trait, null), unused -> new TreeMap<>())
                .put(level.load(), level);
          }
        }
      }
      families.forEach(
          (family, levels) -> sweeps.add(new Sweep(family, trait, List.copyOf(levels.values()))));
    }
    return sweeps.stream().filter(sweep -> sweep.levels.size() > 1).toList();
  }

  private static RunKind withConcurrencyOfTag(RunKind kind) {
    Matcher inTag = IN_TAG.matcher(requireNonNullElse(kind.get("tag"), ""));
    if (!inTag.find()) {
      return kind;
    }
    String concurrency = requireNonNullElse(kind.get("concurrency"), inTag.group(1));
    String rest = inTag.replaceFirst("").replaceAll("^[-_ ]+|[-_ ]+$", "");
    return kind.with("concurrency", concurrency)
        .with("tag", rest.equals(kind.get("workload")) ? null : rest);
  }

  public double throughputTps(Level level) {
    return requireNonNull(level.throughputTps(trait.equals("concurrency")));
  }

  /** The first latency that every level has, or null. */
  public @Nullable Quantity latency() {
    return Stream.of(Quantity.DURATION, Quantity.TTFT, Quantity.TPOT)
        .filter(latency -> levels.stream().allMatch(level -> level.typical(latency) != null))
        .findFirst()
        .orElse(null);
  }

  /**
   * The lightest load that no heavier one gains much on, or null if throughput rises to the end.
   */
  public @Nullable Level knee() {
    for (int i = 0; i < levels.size() - 1; i++) {
      Level level = levels.get(i);
      if (clientsLimit(levels.get(i + 1)) != null) {
        return null;
      }
      if (levels.subList(i + 1, levels.size()).stream()
          .filter(later -> clientsLimit(later) == null)
          .allMatch(
              later ->
                  throughputTps(later) / throughputTps(level)
                      < Math.pow(later.load() / level.load(), LEAST_GAIN))) {
        return level;
      }
    }
    return null;
  }

  /** The client's own setting that kept a level's load from the server, if one did. */
  private @Nullable String clientsLimit(Level level) {
    boolean byConcurrency = trait.equals("concurrency");
    String setting =
        requireNonNullElse(family.get(byConcurrency ? "request_rate" : "concurrency"), "");
    Double reached = level.runs().median(byConcurrency ? Run::requestsPerSecond : Run::inFlight);
    if (reached == null
        || !setting.matches(NUMBER)
        || reached < REACHED * Double.parseDouble(setting)) {
      return null;
    }
    return byConcurrency ? "rate of " + setting + " requests/s" : "concurrency of " + setting;
  }

  private String limitInWords() {
    Level knee = knee();
    if (knee != null) {
      return " The knee is at " + load(knee) + ": more load adds little throughput.";
    }
    return levels.stream()
        .filter(level -> clientsLimit(level) != null)
        .findFirst()
        .map(
            level ->
                " From %s on, the client's own %s is the limit, so the server's does not show."
                    .formatted(load(level), clientsLimit(level)))
        .orElse("");
  }

  public String sentence() {
    Level first = levels.get(0);
    Level last = levels.get(levels.size() - 1);
    String range = "between %s and %s".formatted(load(first), LabelText.number(last.load()));
    String name = family.without(List.of("model", "tool")).inWords();
    if (servesOneAtATime()) {
      Double worst = last.figure(Quantity.TTFT, "max");
      worst = worst != null ? worst : last.typical(Quantity.TTFT);
      return "%sThe server takes requests one at a time: throughput stays at about %s tokens/s %s%s."
          .formatted(
              name.isEmpty() ? "" : name + ": ",
              Words.amount(LikeRuns.median(levels.stream().map(this::throughputTps).toList())),
              range,
              worst == null ? "" : ", while TTFT climbs to " + Quantity.inWords(worst, "s"));
    }
    Double from = first.speedTps();
    Double to = last.speedTps();
    String total = change(throughputTps(first), throughputTps(last));
    return (from == null || to == null
            ? "%s %s tokens/s %s."
                .formatted(name.isEmpty() ? "Throughput" : name + ": throughput", total, range)
            : "%s %s tokens/s a request %s, and the total %s."
                .formatted(name.isEmpty() ? "Speed" : name, change(from, to), range, total))
        + limitInWords();
  }

  /** The whole server makes no more tokens than one of its requests gets. */
  private boolean servesOneAtATime() {
    return trait.equals("concurrency")
        && levels.stream()
            .allMatch(
                level -> throughputTps(level) < 1.25 * requireNonNullElse(level.speedTps(), 0.0));
  }

  private String load(Level level) {
    return (trait.equals("concurrency") ? "concurrency " : "request rate ")
        + LabelText.number(level.load());
  }

  private static String change(double from, double to) {
    return "%s from %s to %s"
        .formatted(to < from ? "falls" : "rises", Words.amount(from), Words.amount(to));
  }
}
