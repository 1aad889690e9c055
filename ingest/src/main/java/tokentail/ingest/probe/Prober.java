package tokentail.ingest.probe;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tokentail.events.Observation;
import tokentail.events.Origin;
import tokentail.events.Probe;
import tokentail.events.Source;
import tokentail.ingest.parse.ParserSettings;

/**
 * Stands between the logs that have a probe and the sink: it takes echoes out of their events, and
 * adds findings. Its owner repeats {@link #poll}, which never waits. Not thread-safe.
 */
public final class Prober implements AutoCloseable {
  /** At most 100 questions a second. */
  private static final long QUESTION_MILLIS = 10;

  /** The exporter forgets a server after this long by default. */
  private static final long HISTORY_MILLIS = 24 * 3_600_000;

  /** A log with a probe. */
  private static final class Entry {
    final ProbedLog log;
    final ParserSettings settings;
    final ProbeTarget target;

    /** Null until the log has given an event. */
    @Nullable Named server;

    boolean holdsSeveral;

    /** When its last event was written. */
    long heardMillis;

    Entry(ProbedLog log, ParserSettings settings, ProbeTarget target) {
      this.log = log;
      this.settings = settings;
      this.target = target;
    }
  }

  /** A server and its logs, such as its stdout and stderr, or one for each run of its container. */
  private record Named(String name, ProbedServer probed, List<Entry> logs) {
    Entry latest() {
      return logs.stream().reduce(Prober::later).orElseThrow();
    }

    long readThroughMillis() {
      return logs.stream().mapToLong(entry -> entry.log.certainThroughMillis()).min().orElse(0);
    }
  }

  private final Consumer<Observation> sink;
  private final Consumer<String> warn;
  private final Asker asker = new Asker(Asker.MOST_CALLS);
  private final Map<ProbedLog, Entry> entries = new HashMap<>();
  private final Map<String, Named> servers = new LinkedHashMap<>();
  private long polledAtMillis;

  public Prober(Consumer<Observation> sink, Consumer<String> warn) {
    this.sink = sink;
    this.warn = warn;
  }

  /**
   * Starts to watch a log, and returns where its events go.
   *
   * @param parserState what an earlier run stored of the log
   * @param savedMillis when the log had last been written, as far as that run saw
   */
  public Consumer<Observation> add(
      ProbedLog log,
      ProbeUrl url,
      Map<String, String> captures,
      ParserSettings settings,
      @Nullable JsonNode parserState,
      long savedMillis,
      long now) {
    ProbeTarget target = url.fill(captures);
    if (target == null) {
      warn.accept(log.file() + ": is not probed, since its path gives no valid host or port");
      return sink;
    }
    Entry entry = new Entry(log, settings, target);
    entries.put(log, entry);
    if (parserState != null) {
      entry.heardMillis = savedMillis;
      parserState.path("servers").forEach(saved -> restore(entry, saved, now));
    }
    return event -> hear(entry, event);
  }

  private void restore(Entry entry, JsonNode saved, long now) {
    Named server =
        saved.path("events").asBoolean()
            ? join(entry, entry.settings.serverName(saved.path("prefix").asText()), now)
            : null;
    if (server != null) {
      server.probed().course.restore(saved, entry.settings.model());
      server.probed().setHistoric(now - server.latest().heardMillis > HISTORY_MILLIS);
    }
  }

  private void hear(Entry entry, Observation event) {
    Named server =
        event.origin() == Origin.LOG
            ? join(entry, event.source().server(), event.observedAtMillis())
            : null;
    if (server == null) {
      sink.accept(event);
    } else {
      entry.heardMillis = Math.max(entry.heardMillis, entry.log.modifiedMillis());
      server.probed().hear(event);
    }
  }

  /** The log's server. Null if it has several, since nothing says whose the address is. */
  private @Nullable Named join(Entry entry, String name, long now) {
    if (entry.server == null && !entry.holdsSeveral) {
      Named server = servers.get(name);
      if (server == null) {
        Consumer<String> warnings = message -> warn.accept(entry.log.file() + ": " + message);
        server = new Named(name, new ProbedServer(sink, warnings, now), new ArrayList<>(1));
        servers.put(name, server);
      }
      server.logs().add(entry);
      entry.server = server;
    } else if (entry.server != null && !entry.server.name().equals(name)) {
      leave(entry);
      entry.holdsSeveral = true;
      warn.accept(
          entry.log.file() + ": is not probed, since it holds several servers: give each a log");
    }
    return entry.server;
  }

  /** Stops watching a log that is gone. */
  public void remove(ProbedLog log) {
    Entry entry = entries.remove(log);
    if (entry != null) {
      leave(entry);
    }
  }

  private void leave(Entry entry) {
    Named server = entry.server;
    entry.server = null;
    if (server != null && server.logs().remove(entry) && server.logs().isEmpty()) {
      servers.remove(server.name());
    }
  }

  /** Sends the findings that are ready, and asks the servers that have waited longest. */
  public void poll(long now) {
    long allowed = Math.min(Math.abs(now - polledAtMillis), 1_000) / QUESTION_MILLIS;
    if (allowed == 0) {
      return;
    }
    polledAtMillis = now;
    List<Named> due = new ArrayList<>();
    for (Named server : servers.values()) {
      long readThrough = server.readThroughMillis();
      Probe.Outcome finding = server.probed().poll(now, readThrough);
      if (finding != null) {
        send(server, finding, now);
      }
      if (server.probed().isDue(now, readThrough)) {
        due.add(server);
      }
    }
    if (!due.isEmpty() && asker.room() > 0) {
      ask(due, allowed, now);
    }
  }

  /**
   * When {@code run-1.log} and {@code run-2.log} lead to one address, whatever listens there is the
   * server that wrote last. The other is not asked.
   */
  private void ask(List<Named> due, long allowed, long now) {
    Map<ProbeTarget, Entry> owners = new HashMap<>();
    for (Named server : servers.values()) {
      Entry latest = server.latest();
      owners.merge(latest.target, latest, Prober::later);
    }
    due.removeIf(server -> !server.latest().equals(owners.get(server.latest().target)));
    due.sort(Comparator.comparingLong(server -> server.probed().dueMillis()));
    for (int i = 0; i < due.size() && i < allowed && asker.room() > 0; i++) {
      due.get(i).probed().ask(asker, due.get(i).latest().target, now);
    }
  }

  private static Entry later(Entry one, Entry other) {
    return one.heardMillis > other.heardMillis ? one : other;
  }

  private void send(Named server, Probe.Outcome finding, long now) {
    Entry entry = server.latest();
    Course course = server.probed().course;
    sink.accept(
        Observation.found(
            new Source(
                entry.settings.host(), server.name(), entry.log.file(), entry.settings.labels()),
            entry.log.size(),
            now,
            course.engine(),
            course.model(),
            null,
            new Probe(finding)));
  }

  @Override
  public void close() {
    asker.close();
  }
}
