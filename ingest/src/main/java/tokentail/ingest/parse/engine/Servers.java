package tokentail.ingest.parse.engine;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tokentail.ingest.parse.json.Json;
import tokentail.ingest.parse.json.JsonPath;
import tokentail.ingest.parse.text.Line;

/**
 * The servers of one log, by their {@link ServerKey}, which is empty if their lines name nothing.
 */
public final class Servers {
  /** Past this, the longest silent one is forgotten. It loses its model, not its later events. */
  private static final int MOST_SERVERS = 1000;

  // Estimates of the memory that each takes, with its copy in a stored position.
  private static final long SERVER_BYTES = 4096;
  private static final long ID_BYTES = 100;

  private final EngineOutput out;
  private final Map<String, ServerReader> servers = new LinkedHashMap<>(2, 0.75f, true);
  private final Map<String, Systemd> systemds = new LinkedHashMap<>(2, 0.75f, true);

  /** The last server whose lines give no name. It is kept even before it shows an engine. */
  private @Nullable ServerReader unnamed;

  private String unnamedKey = "";
  private boolean shipped;

  public Servers(EngineOutput out, JsonNode saved) {
    this.out = out;
    for (JsonNode state : saved) {
      String prefix = ServerKey.of(state.path("prefix").asText(), state.path("node").asText());
      ServerReader server = create(prefix);
      server.restore(state);
      servers.put(prefix, server);
    }
  }

  /** The paths that any engine reads from a JSON record. */
  public static List<JsonPath> jsonPaths() {
    List<Engine> engines = new ServerReader("", new NoOutput()).engines();
    return Stream.concat(
            Stream.of(ServerReader.MESSAGE),
            engines.stream().flatMap(engine -> engine.jsonPaths().stream()))
        .toList();
  }

  /** Whether a name in {@code (NAME pid=1)} is a process within a server, not a Ray actor. */
  public static boolean isProcessName(Line name) {
    return Vllm.isProcessName(name);
  }

  /** Whether a line has the words and figures of an engine's periodic statistics. */
  public static boolean looksLikeStatistics(Line line) {
    return UnreadStatistics.looksLikeStatistics(line);
  }

  /** Reads a line, whose writer is known if syslog or the journal carried it. */
  public Verdict read(String prefix, @Nullable Writer writer, Line line) {
    Verdict verdict = Verdict.FOREIGN;
    if (writer != null && Systemd.speaks(writer)) {
      String node = ServerKey.node(prefix);
      boolean fault = writer.program().equals("kernel") && KernelFaults.read(line, prefix, out);
      verdict = systemd(node).read(writer, ServerKey.name(prefix), line, on(node));
      verdict = fault ? Verdict.RECORD : verdict;
    } else if (writer == null && servers.isEmpty() && KernelFaults.readDmesg(line, prefix, out)) {
      verdict = Verdict.RECORD;
    }
    if (verdict != Verdict.FOREIGN) {
      return verdict;
    }
    if (Slurm.mayRead(line) && Slurm.read(line, out.time(), inJob(prefix))) {
      return Verdict.RECORD;
    }
    ServerReader known = servers.get(prefix);
    ServerReader server = known == null ? create(prefix) : known;
    verdict = server.read(writer, line);
    if (writer != null && verdict == Verdict.RECORD && !systemds.isEmpty()) {
      Systemd systemd = systemds.get(server.node());
      if (systemd != null) {
        systemd.heard(server);
      }
    }
    return known == null ? admit(prefix, server, verdict) : verdict;
  }

  public Verdict read(String prefix, Json record) {
    ServerReader server = servers.get(prefix);
    server = server == null ? create(prefix) : server;
    return admit(prefix, server, server.read(record));
  }

  /**
   * Says which machine a syslog file is from, when a line first names one. What was read of it
   * before, by a release that knew no nodes, is that machine's.
   */
  public void locate(String node) {
    for (ServerReader server : on("")) {
      String key = ServerKey.of(server.name(), node);
      if ((server.writer() != null || server.name().isEmpty()) && !servers.containsKey(key)) {
        servers.remove(server.name());
        unnamed = null;
        server.rekey(key);
        servers.put(key, server);
      }
    }
    Systemd systemd = systemds.remove("");
    if (systemd != null) {
      systemds.put(node, systemd);
    }
  }

  /** Tells the key of each server, and the engine that it is taken to run. */
  public void describe(BiConsumer<String, String> listener) {
    servers.forEach(
        (key, server) -> {
          Engine engine = server.engine();
          if (engine != null) {
            listener.accept(key, engine.kind().toString());
          }
        });
  }

  private List<ServerReader> on(String node) {
    return servers.values().stream().filter(server -> server.node().equals(node)).toList();
  }

  /** A job's log is the whole file, unless a shipper has put several in it. */
  private List<ServerReader> inJob(String key) {
    String name = ServerKey.name(key);
    return on(ServerKey.node(key)).stream()
        .filter(
            server -> name.isEmpty() || !shipped || (server.name() + "/").startsWith(name + "/"))
        .toList();
  }

  /** Says that the lines come in envelopes. */
  public void shipped(boolean shipped) {
    this.shipped = shipped;
  }

  private Systemd systemd(String node) {
    if (systemds.size() >= MOST_SERVERS && !systemds.containsKey(node)) {
      systemds.remove(systemds.keySet().iterator().next());
    }
    return systemds.computeIfAbsent(node, any -> new Systemd());
  }

  public boolean isEmpty() {
    return servers.isEmpty();
  }

  /** The engine of a log that has given no event so far, or null. */
  public @Nullable String engineWithNoEvents() {
    return gaveEvents()
        ? null
        : servers.values().stream()
            .map(ServerReader::engine)
            .filter(Objects::nonNull)
            .map(engine -> engine.kind().toString())
            .findFirst()
            .orElse(null);
  }

  public boolean gaveEvents() {
    return servers.values().stream().anyMatch(ServerReader::gaveEvents);
  }

  public void settleCrashes() {
    servers.values().forEach(server -> server.life().still());
  }

  public void stopAll() {
    settleCrashes();
    servers.values().stream().filter(ServerReader::gaveEvents).forEach(ServerReader::gone);
  }

  /** See {@link ServerReader#hole}. */
  public void hole(boolean atStart) {
    servers.values().forEach(server -> server.hole(atStart));
  }

  public void save(ArrayNode saved) {
    servers.values().forEach(server -> server.save(saved.addObject()));
  }

  /** Stores what is known of systemd's units, which can come before any server's first line. */
  public void saveUnits(ObjectNode state) {
    ObjectNode nodes = state.objectNode();
    systemds.forEach(
        (node, systemd) -> {
          ObjectNode saved = node.isEmpty() ? state : state.objectNode();
          systemd.save(saved);
          if (!node.isEmpty() && !saved.isEmpty()) {
            nodes.set(node, saved);
          }
        });
    if (!nodes.isEmpty()) {
      state.set("units", nodes);
    }
  }

  public void restoreUnits(JsonNode state) {
    if (state.has("systemd")) {
      systemd("").restore(state);
    }
    state
        .path("units")
        .properties()
        .forEach(node -> systemd(node.getKey()).restore(node.getValue()));
  }

  /** About how much memory calls of {@link #forgetSome} can free. */
  public long stateBytes() {
    long bytes = SERVER_BYTES * Math.max(0, servers.size() - 1);
    for (ServerReader server : servers.values()) {
      for (Engine engine : server.engines()) {
        bytes += ID_BYTES * engine.rememberedIds();
      }
    }
    return bytes;
  }

  /** Forgets the longer silent half of the servers, or with only one left, its request ids. */
  public void forgetSome() {
    if (servers.size() == 1) {
      servers.values().forEach(server -> server.engines().forEach(Engine::forgetIds));
    }
    for (int left = servers.size() / 2; left > 0; left--) {
      forgetOldest();
    }
  }

  private void forgetOldest() {
    Iterator<ServerReader> oldest = servers.values().iterator();
    oldest.next().life().settleCrash();
    oldest.remove();
  }

  private ServerReader create(String prefix) {
    if (!ServerKey.name(prefix).isEmpty()) {
      return new ServerReader(prefix, out);
    }
    if (unnamed == null || !prefix.equals(unnamedKey)) {
      unnamed = new ServerReader(prefix, out);
      unnamedKey = prefix;
    }
    return unnamed;
  }

  /**
   * Remembers a server once its lines show an engine. In a compose log, {@code nginx-1 | } never
   * does, and so does not count towards {@link #MOST_SERVERS}.
   */
  private Verdict admit(String prefix, ServerReader server, Verdict verdict) {
    if (server.isKnown()) {
      servers.put(prefix, server);
    }
    if (servers.size() > MOST_SERVERS) {
      forgetOldest();
    }
    return verdict;
  }
}
