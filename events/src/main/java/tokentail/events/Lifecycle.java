package tokentail.events;

import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A change in a server's life. Only a crash has a reason, and a detail if more is known.
 *
 * @param version the engine's, on {@code starting} or {@code ready}
 * @param settings the numbers that bound the server's capacity, on {@code starting} or {@code
 *     ready}
 */
public record Lifecycle(
    State state,
    @Nullable Reason reason,
    @Nullable Detail detail,
    @Nullable String version,
    Map<String, Double> settings)
    implements Body {
  /** A dying server goes on printing batch lines for up to this long, while it drains. */
  public static final long DYING_MILLIS = 120_000;

  /** Of a version, or of a setting's name. */
  private static final int LONGEST_NAME = 64;

  private static final int MOST_SETTINGS = 32;

  /** The setting of a server that sends or fetches its KV cache, as a prefill server does. */
  public static final String KV_TRANSFER = "kv_transfer";

  /** The setting of a server that can give back its GPU's memory while it runs. */
  public static final String MEMORY_SAVER = "memory_saver";

  public static final String GRAPHS_OFF = "graphs_off";
  public static final String PREFIX_CACHE_OFF = "prefix_cache_off";
  public static final String ON_CPU = "on_cpu";

  /** A change with no version and no settings. */
  public Lifecycle(State state, @Nullable Reason reason, @Nullable Detail detail) {
    this(state, reason, detail, null, Map.of());
  }

  /** A change with no detail. */
  public Lifecycle(State state, @Nullable Reason reason) {
    this(state, reason, null);
  }

  /** What the server became. */
  public enum State {
    STARTING,
    READY,
    UNHEALTHY,
    STOPPED,
    CRASHED;

    private final String text = name().toLowerCase(Locale.ROOT);

    @Override
    public String toString() {
      return text;
    }
  }

  /** Why it crashed. */
  public enum Reason {
    OOM,
    WATCHDOG,
    NCCL,
    CUDA,
    EXCEPTION;

    private final String text = name().toLowerCase(Locale.ROOT);

    @Override
    public String toString() {
      return text;
    }
  }

  /** More about a crash than its reason says. Later releases add to this list. */
  public enum Detail {
    SEGFAULT("a segmentation fault"),
    NOT_LISTENING("nothing listens at its address, and it has never answered"),
    KILLED("it was killed, or died without a word"),
    ASSERTION("a failed assertion"),
    PORT_IN_USE("its port is in use"),
    MODEL_NOT_FOUND("its model was not found"),
    KV_CACHE_TOO_SMALL("there is too little memory for its KV cache"),
    MODEL_GATED("it may not download its model"),
    ILLEGAL_INSTRUCTION("an instruction that this processor lacks"),
    BUS_ERROR("a bus error, often from too little shared memory");

    private final String text = name().toLowerCase(Locale.ROOT);
    private final String explanation;

    Detail(String explanation) {
      this.explanation = explanation;
    }

    /** A few words that can follow "Crashed at 15:45: ". */
    public String explanation() {
      return explanation;
    }

    /** Whether only a start can fail in this way, so that the process never served. */
    public boolean endsAStart() {
      return this == PORT_IN_USE || this == MODEL_NOT_FOUND || this == MODEL_GATED;
    }

    @Override
    public String toString() {
      return text;
    }
  }

  /**
   * Whether the server is, after this change, known to bear a request from outside its own traffic.
   * That takes a start in which neither {@link #KV_TRANSFER} nor {@link #MEMORY_SAVER} was set.
   */
  public boolean leavesSturdy(boolean before) {
    return (state == State.STARTING || (before && state != State.STOPPED && state != State.CRASHED))
        && !settings.containsKey(KV_TRANSFER)
        && !settings.containsKey(MEMORY_SAVER);
  }

  static Lifecycle of(FieldSource in) {
    return new Lifecycle(
        FieldSource.required(Field.STATE, in.constant(Field.STATE, State.values())),
        in.constant(Field.REASON, Reason.values()),
        in.constant(Field.DETAIL, Detail.values()),
        Optional.ofNullable(in.text(Field.VERSION))
            .filter(version -> version.length() <= LONGEST_NAME)
            .orElse(null),
        in.numbers(Field.SETTINGS).entrySet().stream()
            .filter(setting -> setting.getKey().length() <= LONGEST_NAME)
            .limit(MOST_SETTINGS)
            .collect(Collectors.toUnmodifiableMap(Map.Entry::getKey, Map.Entry::getValue)));
  }

  @Override
  public void writeTo(FieldSink out) {
    out.constant(Field.STATE, state);
    out.constant(Field.REASON, reason);
    out.constant(Field.DETAIL, detail);
    out.text(Field.VERSION, version);
    out.numbers(Field.SETTINGS, new TreeMap<>(settings));
  }

  @Override
  public EventType type() {
    return EventType.LIFECYCLE;
  }
}
