package tokentail.events;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One reading of a server's own metrics, for one worker. Its counts are those since the reading
 * before.
 *
 * @param load the gauges, and the rates since the reading before. It has no running requests if the
 *     reading holds only counts
 * @param reportsProgress whether the rate of generation follows each step. Otherwise it comes in
 *     lumps, as requests end
 * @param moved whether any figure shows that the engine has worked since the reading before
 * @param withLog whether the server's log is read too
 * @param requests those that ended well
 * @param buckets by keys such as {@code ttft:0.25:0.5}, how many requests took over 0.25 s and up
 *     to 0.5 s. The key {@code ttft:sum} has their seconds
 */
public record Scrape(
    DecodeBatch load,
    boolean reportsProgress,
    boolean moved,
    boolean withLog,
    @Nullable Long completionTokens,
    @Nullable Long promptTokens,
    @Nullable Long cachedTokens,
    @Nullable Long requests,
    @Nullable Long failedRequests,
    @Nullable Long preemptions,
    Map<String, Double> buckets)
    implements Body {
  /** The latencies that an engine may count in buckets. */
  public enum Latency {
    TTFT,
    DURATION,
    QUEUE,
    TPOT;

    /** What the keys of its buckets begin with. */
    public String prefix() {
      return name().toLowerCase(Locale.ROOT) + ":";
    }
  }

  /** So many requests took more than {@code over} seconds, and at most {@code upTo}. */
  public record Bucket(double over, double upTo, long requests) {}

  public static final String SUM = "sum";
  private static final String BOUND = "(\\d+(?:\\.\\d+)?(?:E-?\\d+)?|Infinity)";
  private static final Pattern KEY = Pattern.compile("\\w+:" + BOUND + ":" + BOUND);

  public List<Bucket> bucketsOf(Latency latency) {
    List<Bucket> found = new ArrayList<>();
    buckets.forEach(
        (key, count) -> {
          Matcher bounds = key.startsWith(latency.prefix()) ? KEY.matcher(key) : null;
          if (bounds != null && bounds.matches() && count > 0) {
            found.add(
                new Bucket(
                    Double.parseDouble(bounds.group(1)),
                    Double.parseDouble(bounds.group(2)),
                    Math.round(count)));
          }
        });
    return found;
  }

  public double secondsOf(Latency latency) {
    return buckets.getOrDefault(latency.prefix() + SUM, 0.0);
  }

  static Scrape of(FieldSource in) {
    return new Scrape(
        DecodeBatch.of(in),
        in.isTrue(Field.REPORTS_PROGRESS),
        in.isTrue(Field.MOVED),
        in.isTrue(Field.WITH_LOG),
        in.count(Field.COMPLETION_TOKENS),
        in.count(Field.PROMPT_TOKENS),
        in.count(Field.CACHED_TOKENS),
        in.count(Field.REQUESTS),
        in.count(Field.FAILED_REQUESTS),
        in.count(Field.PREEMPTIONS),
        in.numbers(Field.BUCKETS));
  }

  @Override
  public void writeTo(FieldSink out) {
    load.writeTo(out);
    out.flagIfTrue(Field.REPORTS_PROGRESS, reportsProgress);
    out.flagIfTrue(Field.MOVED, moved);
    out.flagIfTrue(Field.WITH_LOG, withLog);
    out.count(Field.COMPLETION_TOKENS, completionTokens);
    out.count(Field.PROMPT_TOKENS, promptTokens);
    out.count(Field.CACHED_TOKENS, cachedTokens);
    out.count(Field.REQUESTS, requests);
    out.count(Field.FAILED_REQUESTS, failedRequests);
    out.count(Field.PREEMPTIONS, preemptions);
    out.numbers(Field.BUCKETS, buckets);
  }

  @Override
  public EventType type() {
    return EventType.SCRAPE;
  }
}
