package tokentail.ingest.parse;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;
import tokentail.events.Body;
import tokentail.events.Observation;
import tokentail.events.Origin;
import tokentail.events.Request;
import tokentail.events.Source;
import tokentail.ingest.parse.engine.EngineOutput;
import tokentail.ingest.parse.engine.EngineOutput.Place;
import tokentail.ingest.parse.engine.ServerKey;
import tokentail.ingest.parse.results.Result;
import tokentail.ingest.parse.text.Dates;
import tokentail.ingest.parse.text.LineTime;

/** Completes events with where and when they were read, and passes them to the sink. */
final class Emitter implements EngineOutput {
  private final ParserSettings settings;
  private final ParserSink sink;
  private final LineTime time;
  private final Set<String> advised = new HashSet<>(0);
  private String file = "";
  private String sourceKey = "";
  private String lastModel = "";
  private @Nullable String checkedModel = "";
  private long offset;
  private long observedAt;
  private @Nullable Source source;
  private @Nullable LongSupplier lookAhead;
  private @Nullable LongUnaryOperator spanFrom;

  Emitter(ParserSettings settings, ParserSink sink, JsonNode state) {
    this.settings = settings;
    this.sink = sink;
    this.time = new LineTime(settings.zone());
    time.restore(state);
  }

  void file(String path) {
    file = path;
  }

  void reading(ReadTime read) {
    observedAt = read.observedAtMillis();
    time.reading(read.modifiedAtMillis(), read.catchingUp());
  }

  /** Starts on the record at this offset. */
  void begin(long recordOffset) {
    offset = recordOffset;
    time.clear();
  }

  /** Runs a step whose events belong to a record that began on an earlier line. */
  boolean at(long recordOffset, BooleanSupplier step) {
    long current = offset;
    offset = recordOffset;
    boolean outcome = step.getAsBoolean();
    offset = current;
    return outcome;
  }

  @Override
  public LineTime time() {
    return time;
  }

  @Override
  public Place here() {
    if (lookAhead != null && time.hasOnlyTheFilesTime()) {
      time.assumeBefore(lookAhead.getAsLong());
      lookAhead = null;
    }
    return place();
  }

  /** Says how to find the first stamp among the bytes in hand, for events that come before it. */
  void lookAhead(@Nullable LongSupplier firstStamp) {
    lookAhead = firstStamp;
  }

  /** Says how to find, once, how many milliseconds the file's lines span from an offset on. */
  void measureWith(@Nullable LongUnaryOperator span) {
    spanFrom = span;
  }

  @Override
  public long estimateFromTheEnd() {
    LongUnaryOperator span = spanFrom;
    if (span == null || time.hasSeenDates()) {
      return time.millis();
    }
    // The span covers all later restarts too, each as if it had come at once.
    spanFrom = null;
    return Math.max(time.previous(), time.modifiedAtMillis() - span.applyAsLong(offset));
  }

  private Place place() {
    return new Place(file, offset, time.millis(), time.estimated());
  }

  @Override
  public void emit(
      String prefix,
      Place place,
      @Nullable String engine,
      @Nullable String model,
      @Nullable String worker,
      Body body) {
    send(prefix, place, Origin.LOG, engine, model, worker, body);
  }

  void emit(String prefix, Result result) {
    Place place =
        result.timeMillis() == Dates.NONE
            ? place()
            : new Place(file, offset, result.timeMillis(), false);
    send(prefix, place, Origin.RESULT, result.engine(), result.model(), null, result.body());
  }

  @Override
  public void advise(String message) {
    if (advised.add(message)) {
      sink.advice(message);
    }
  }

  long offset() {
    return offset;
  }

  /** The node that this server's events name, or "". */
  String node(String key) {
    return labels(key).getOrDefault(Source.NODE, "");
  }

  /** The user's own label {@code node} beats the log's. */
  private Map<String, String> labels(String key) {
    String node = ServerKey.node(key);
    if (node.isEmpty()) {
      return settings.labels();
    }
    Map<String, String> labels = new HashMap<>(settings.labels());
    labels.putIfAbsent(Source.NODE, node);
    return labels;
  }

  /** Nearly every event of a log has the model of the one before. */
  private @Nullable String checked(String model) {
    if (!model.equals(lastModel)) {
      lastModel = model;
      checkedModel = Redaction.name(model);
    }
    return checkedModel;
  }

  private void send(
      String prefix,
      Place place,
      Origin origin,
      @Nullable String engine,
      @Nullable String model,
      @Nullable String worker,
      Body body) {
    int depth = origin == Origin.RESULT ? settings.depth() : 0;
    if (source == null
        || source.depth() != depth
        || !prefix.equals(sourceKey)
        || !source.file().equals(place.file())) {
      String server = settings.serverName(ServerKey.name(prefix));
      source = new Source(settings.host(), server, place.file(), labels(prefix), depth);
      sourceKey = prefix;
    }
    sink.event(
        new Observation(
            source,
            place.offset(),
            origin,
            false,
            observedAt,
            place.timeMillis(),
            place.timeEstimated(),
            engine,
            model == null ? settings.model() : checked(model),
            Redaction.name(worker),
            Redaction.of(body instanceof Request request ? request.withoutFalseSpeed() : body),
            false));
  }
}
