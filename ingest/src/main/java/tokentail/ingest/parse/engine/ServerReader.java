package tokentail.ingest.parse.engine;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tokentail.events.Body;
import tokentail.events.DecodeBatch;
import tokentail.events.EngineKind;
import tokentail.events.HttpRequest;
import tokentail.events.Lifecycle;
import tokentail.events.Notice;
import tokentail.events.Pause;
import tokentail.events.Request;
import tokentail.events.Unrecognised;
import tokentail.ingest.parse.engine.EngineOutput.Place;
import tokentail.ingest.parse.json.Json;
import tokentail.ingest.parse.json.JsonPath;
import tokentail.ingest.parse.text.Bytes;
import tokentail.ingest.parse.text.Checked;
import tokentail.ingest.parse.text.Line;
import tokentail.ingest.parse.text.LineTime;

/** One server in a log: which engine it runs, with what model, and where it is in its life. */
final class ServerReader {
  static final JsonPath MESSAGE = JsonPath.of("message|msg");

  private final UnreadStatistics unread = new UnreadStatistics();
  private String prefix;
  private final EngineOutput out;
  private final LifecycleReader life;
  private final Tracebacks tracebacks;
  private final LastWords lastWords = new LastWords(this);
  private final PauseReader pauses = new PauseReader();
  private final SharedLog sharing = new SharedLog();
  private final StartSigns startSigns = new StartSigns();
  private final LlamaCpp llamaCpp = new LlamaCpp(this);

  /** SGLang is last, because it alone searches a line instead of matching its start. */
  private final List<Engine> engines =
      List.of(
          new Vllm(this),
          new Ollama(this, llamaCpp),
          llamaCpp,
          new Tgi(this),
          new TensorRtLlm(this),
          new SglangRouter(this),
          new Sglang(this));

  private @Nullable Engine engine;
  private boolean gaveEvents;
  private boolean escaped;

  /**
   * Whether no event has come since the last hole in the log, which can be met in several pieces.
   */
  private boolean inHole;

  /** The program that wrote its last record, if the log says. */
  private @Nullable Writer writer;

  /** The same for the line in hand. */
  private @Nullable Writer lineWriter;

  ServerReader(String prefix, EngineOutput out) {
    this.prefix = prefix;
    this.out = out;
    this.life = new LifecycleReader(out, this::changed);
    this.tracebacks = new Tracebacks(this, life);
  }

  Verdict read(@Nullable Writer by, Line line) {
    escaped = false;
    lineWriter = by;
    int start = line.at();
    boolean stranger = by != null && writer != null && !by.program().equals(writer.program());
    // Behind the name of one of vLLM's processes, Vllm asks for this itself.
    Verdict verdict = stranger || line.peek() == '(' ? Verdict.FOREIGN : readUnlogged(line, false);
    Engine usual = engine;
    if (verdict == Verdict.FOREIGN && usual != null) {
      verdict = usual.read(line);
    }
    for (int i = 0; i < engines.size() && verdict == Verdict.FOREIGN; i++) {
      if (!engines.get(i).equals(usual)) {
        line.moveTo(start);
        verdict = engines.get(i).read(line);
      }
    }
    line.moveTo(start);
    boolean understood = verdict == Verdict.RECORD || verdict == Verdict.PART;
    if (by != null && (understood || (writer == null && usual == null && engine != null))) {
      writer = by;
    }
    if (!understood) {
      noteUnread(line);
    }
    if (!understood && !stranger) {
      line.moveTo(start);
      noteStartSign(line);
    }
    if (verdict == Verdict.NOISE && !escaped) {
      life.unknownMessage();
    }
    return verdict;
  }

  private void noteStartSign(Line line) {
    Long since = life.startedAtMillis();
    StartSigns.Sign sign = since == null ? null : startSigns.read(line, time(), since);
    if (sign != null) {
      Place here = out.here();
      send(
          new Place(here.file(), here.offset(), sign.timeMillis(), here.timeEstimated()),
          life.model(),
          null,
          new Notice(sign.kind()));
    }
  }

  void notice(Notice.Kind kind) {
    notice(kind, Double.NaN, Double.NaN);
  }

  /** A figure that the line lacks is NaN or negative. */
  void notice(Notice.Kind kind, double value, double limit) {
    send(
        out.here(),
        life.model(),
        null,
        new Notice(kind, Checked.amount(value), Checked.amount(limit)));
  }

  /**
   * Says that the log has zeros here. At its very start they are what truncation leaves, and no
   * line is missing.
   */
  void hole(boolean atStart) {
    if (gaveEvents && !inHole && !atStart) {
      notice(Notice.Kind.LOG_GAP);
    }
    inHole = gaveEvents;
  }

  /** Says that its log was deleted for good. */
  void gone() {
    if (life.hasCrashed()) {
      notice(Notice.Kind.LOG_DELETED);
    } else {
      life.stopped();
    }
  }

  /** Says that the message in hand can have no raw line break from a client in it. */
  void escapesItsText() {
    escaped = true;
  }

  /**
   * Reads a line as one that no logger wrote: a traceback's, or a process's last words. It is
   * {@code own} if a prefix shows it to be this server's. The line is not moved.
   */
  Verdict readUnlogged(Line line, boolean own) {
    if (startsWithStamp(line)) {
      tracebacks.end(); // A logger's stamp, as on most lines.
      return Verdict.FOREIGN;
    }
    int start = line.at();
    Tracebacks.skipRank(line);
    Verdict verdict = tracebacks.read(line, own);
    if (verdict == Verdict.FOREIGN && engine != null) {
      verdict = lastWords.read(line);
    }
    line.moveTo(start);
    return verdict;
  }

  /** A host's name in brackets can begin with a digit too. */
  private static boolean startsWithStamp(Line line) {
    return line.peek() == '['
        && Bytes.isDigit(line.peek(1))
        && line.peek(5) == '-'
        && line.peek(8) == '-'
        && line.peek(14) == ':';
  }

  Verdict read(Json record) {
    Verdict verdict = Verdict.FOREIGN;
    for (int i = 0; i < engines.size() && verdict == Verdict.FOREIGN; i++) {
      verdict = engines.get(i).read(record);
    }
    if (verdict == Verdict.FOREIGN && record.has(MESSAGE)) {
      noteUnread(record.get(MESSAGE).line());
    }
    return verdict;
  }

  private void noteUnread(Line line) {
    Unrecognised lines = gaveEvents ? unread.note(line) : null;
    if (lines != null) {
      send(out.here(), life.model(), null, lines);
    }
  }

  String node() {
    return ServerKey.node(prefix);
  }

  String name() {
    return ServerKey.name(prefix);
  }

  void rekey(String key) {
    prefix = key;
  }

  List<Engine> engines() {
    return engines;
  }

  LifecycleReader life() {
    return life;
  }

  Tracebacks tracebacks() {
    return tracebacks;
  }

  @Nullable Writer writer() {
    return writer;
  }

  EngineOutput output() {
    return out;
  }

  LineTime time() {
    return out.time();
  }

  void advise(String message) {
    out.advise(message);
  }

  /** The engine that the server is taken to run. */
  @Nullable Engine engine() {
    return engine;
  }

  boolean runs(Engine candidate) {
    return candidate.equals(engine);
  }

  boolean runs(EngineKind kind) {
    return engine != null && engine.kind() == kind;
  }

  /**
   * Takes the server to run this engine, unless one is known. If SGLang uses vLLM as a library, its
   * log has lines of both, so a line alone never changes the engine. An event does.
   */
  void suspect(Engine candidate) {
    engine = engine == null ? candidate : engine;
  }

  /** As {@link #suspect(Engine)}, and says whether the server is then taken to run it. */
  boolean suspect(EngineKind kind) {
    engines.stream().filter(each -> each.kind() == kind).forEach(this::suspect);
    return runs(kind);
  }

  boolean gaveEvents() {
    return gaveEvents;
  }

  boolean isKnown() {
    return gaveEvents || engine != null;
  }

  /** Gives an event. With no engine named, it is of the one that the server is taken to run. */
  void emit(@Nullable Engine from, @Nullable String worker, Body body) {
    emit(from, null, worker, body);
  }

  /** Gives an event, about another model than the server's if one is named. */
  void emit(@Nullable Engine from, @Nullable String ownModel, @Nullable String worker, Body body) {
    Place here = out.here();
    if (life.works(body, here.timeMillis())) {
      send(here, life.model(), null, new Notice(Notice.Kind.FALSE_CRASH));
    }
    adopt(from);
    if (body instanceof DecodeBatch
        || (body instanceof Request && (engine == null || !engine.kind().printsBatches()))) {
      unread.reset();
    }
    if (lineWriter != null
        && body instanceof DecodeBatch
        && sharing.provesShared(lineWriter, worker)) {
      advise(
          "several servers write to this log, and their figures are mixed: use journalctl -o json, or give each unit a file");
      notice(Notice.Kind.LOG_SHARED);
    }
    tell(pauses.works(body, here.timeMillis()));
    send(here, ownModel == null ? life.model() : ownModel, worker, body);
    if (body instanceof HttpRequest http && (runs(EngineKind.SGLANG) || runs(EngineKind.VLLM))) {
      tell(pauses.answered(http, here.timeMillis()));
    }
  }

  Verdict sleeps(Engine from, boolean asleep) {
    adopt(from);
    tell(pauses.sleeps(asleep, time().millis()));
    return Verdict.RECORD;
  }

  private void tell(@Nullable Pause change) {
    if (change != null) {
      send(out.here(), life.model(), null, change);
    }
  }

  // These pass a line's news on to the server's life, and name the engine if the line shows it.

  Verdict starting(Engine from, @Nullable String model) {
    life.settleCrash();
    adopt(from);
    life.starting(model);
    return Verdict.RECORD;
  }

  Verdict ready(Engine from) {
    life.settleCrash();
    adopt(from);
    life.ready();
    return Verdict.RECORD;
  }

  Verdict unhealthy(Engine from) {
    adopt(from);
    // SGLang fails every health check while it is paused.
    if (!pauses.rests()) {
      life.unhealthy();
    }
    return Verdict.RECORD;
  }

  Verdict stopping(@Nullable Engine from) {
    adopt(from);
    life.stopping();
    return Verdict.RECORD;
  }

  Verdict stopped(@Nullable Engine from) {
    adopt(from);
    life.stopped();
    return Verdict.RECORD;
  }

  Verdict crashBegins(@Nullable Engine from, Cause cause) {
    adopt(from);
    life.crashBegins(cause);
    return Verdict.RECORD;
  }

  Verdict crashed(@Nullable Engine from, Cause cause) {
    adopt(from);
    life.crashed(cause);
    return Verdict.RECORD;
  }

  /** A crash, which waits for a traceback unless its own line tells the cause. */
  Verdict crashing(@Nullable Engine from, Cause cause) {
    return cause.isKnown() ? crashed(from, cause) : crashBegins(from, cause);
  }

  void save(ObjectNode saved) {
    saved.put("prefix", ServerKey.name(prefix)).put("events", gaveEvents);
    if (!node().isEmpty()) {
      saved.put("node", node());
    }
    if (engine != null) {
      saved.put("engine", engine.kind().toString());
    }
    if (writer != null) {
      saved.put("program", writer.program()).put("pid", writer.pid());
    }
    if (inHole) {
      saved.put("in_hole", true);
    }
    startSigns.save(saved);
    sharing.save(saved);
    life.save(saved);
    pauses.save(saved);
    tracebacks.save(saved);
    unread.save(saved);
    engines.forEach(each -> each.save(saved));
  }

  void restore(JsonNode saved) {
    gaveEvents = saved.path("events").asBoolean();
    String program = saved.path("program").textValue();
    writer = program == null ? null : new Writer(program, saved.path("pid").asLong());
    inHole = saved.path("in_hole").asBoolean();
    startSigns.restore(saved);
    sharing.restore(saved);
    life.restore(saved);
    pauses.restore(saved);
    tracebacks.restore(saved);
    unread.restore(saved);
    for (Engine each : engines) {
      engine = each.kind().toString().equals(saved.path("engine").asText()) ? each : engine;
      each.restore(saved);
    }
  }

  private void adopt(@Nullable Engine from) {
    engine = from == null ? engine : from;
  }

  private void changed(Place place, Lifecycle change) {
    pauses.forget();
    send(place, life.model(), null, change);
  }

  private void send(Place place, @Nullable String about, @Nullable String worker, Body body) {
    gaveEvents = true;
    inHole = false;
    out.emit(prefix, place, engine == null ? null : engine.kind().toString(), about, worker, body);
  }
}
