package tokentail.events;

import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The engines that tokentail reads, and what the lines of each mean. A parser names its entry, and
 * the exporter goes by that entry's description.
 */
@SuppressWarnings("ImmutableEnumChecker") // Set.of is immutable.
public enum EngineKind {
  SGLANG(
      "sglang",
      BatchLines.EVERY_FEW_STEPS,
      Figure.QUEUE,
      Figure.USED_TOKENS,
      Figure.CACHED_TOKENS,
      Figure.PREEMPTIONS),
  VLLM("vllm", BatchLines.ON_A_TIMER, Figure.QUEUE, Figure.PREEMPTIONS),
  TRTLLM("trtllm", BatchLines.EVERY_STEP),
  LLAMACPP("llamacpp", BatchLines.NONE),
  TGI("tgi", BatchLines.NONE),
  OLLAMA("ollama", BatchLines.NONE, Figure.FINISHED_ANSWERS),
  /** It runs no model itself, but passes requests on to servers, which it calls workers. */
  SGLANG_ROUTER("sglang_router", BatchLines.NONE, Figure.FINISHED_ANSWERS),
  /** Any other engine whose batch lines give the period of their timer, as a user's format can. */
  TIMED("timed", BatchLines.ON_A_TIMER),
  /** An event that names no engine, or one that a later release added. */
  UNKNOWN("", BatchLines.UNDECLARED);

  /** When an engine prints a {@link DecodeBatch}, which decides how its tokens are counted. */
  public enum BatchLines {
    /** After a fixed number of decode steps, with the mean rate since the line before. */
    EVERY_FEW_STEPS,
    /** On a timer while it has work, even with no progress. Rates cover one tick of the timer. */
    ON_A_TIMER,
    /** After each step, in which every decoding request gets a token. */
    EVERY_STEP,
    /** Never. It logs each request instead. */
    NONE,
    /** Not known. A rate is taken to be the mean since the line before. */
    UNDECLARED
  }

  /**
   * What only some engines report. A figure's series exists, at 0, before the first line that has
   * it.
   */
  public enum Figure {
    QUEUE,
    USED_TOKENS,
    CACHED_TOKENS,
    PREEMPTIONS,
    /** Its access line tells how a request ended, and so stands for the request. */
    FINISHED_ANSWERS
  }

  private static final Map<String, EngineKind> BY_NAME =
      Arrays.stream(values()).collect(Collectors.toMap(kind -> kind.text, kind -> kind));

  private final String text;
  private final BatchLines batchLines;
  private final Set<Figure> figures;

  EngineKind(String text, BatchLines batchLines, Figure... figures) {
    this.text = text;
    this.batchLines = batchLines;
    this.figures = Set.of(figures);
  }

  /** The kind that an event's {@code engine} names. */
  public static EngineKind of(@Nullable String name) {
    return name == null ? UNKNOWN : BY_NAME.getOrDefault(name, UNKNOWN);
  }

  public BatchLines batchLines() {
    return batchLines;
  }

  public boolean reports(Figure figure) {
    return figures.contains(figure);
  }

  /** Whether it is known to print batch lines. */
  public boolean printsBatches() {
    return batchLines != BatchLines.NONE && batchLines != BatchLines.UNDECLARED;
  }

  /** Whether a batch line proves that the engine took a step, whatever rate the line shows. */
  public boolean printsOnlyWhenItSteps() {
    return batchLines == BatchLines.EVERY_FEW_STEPS || batchLines == BatchLines.EVERY_STEP;
  }

  /** Whether it says so when its last request ends. Other engines just fall silent. */
  public boolean printsWhenItEmpties() {
    return batchLines == BatchLines.ON_A_TIMER || batchLines == BatchLines.NONE;
  }

  /** The value of an event's {@code engine}. */
  @Override
  public String toString() {
    return text;
  }
}
