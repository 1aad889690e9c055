package tokentail.ingest.parse.engine;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tokentail.ingest.parse.json.Json;
import tokentail.ingest.parse.json.JsonPath;
import tokentail.ingest.parse.text.Line;

/** The servers of one log, by the name in their lines' prefix, which is empty if there is none. */
public final class Servers {
  /** Past this, the longest silent one is forgotten. It loses its model, not its later events. */
  private static final int MOST_SERVERS = 1000;

  // Estimates of the memory that each takes, with its copy in a stored position.
  private static final long SERVER_BYTES = 4096;
  private static final long ID_BYTES = 100;

  private final Output out;
  private final Map<String, Server> servers = new LinkedHashMap<>(2, 0.75f, true);
  private final Server unprefixed;
  private final Systemd systemd = new Systemd();

  public Servers(Output out, JsonNode saved) {
    this.out = out;
    this.unprefixed = new Server("", out);
    for (JsonNode state : saved) {
      String prefix = state.path("prefix").asText();
      Server server = create(prefix);
      server.restore(state);
      servers.put(prefix, server);
    }
  }

  /** The paths that any engine reads from a JSON record. */
  public static List<JsonPath> jsonPaths() {
    List<Engine> engines = new Server("", new NoOutput()).engines();
    return Stream.concat(
            Stream.of(Server.MESSAGE),
            engines.stream().flatMap(engine -> engine.jsonPaths().stream()))
        .toList();
  }

  /** Whether a name in {@code (NAME pid=1)} is a process within a server, not a Ray actor. */
  public static boolean isProcessName(Line name) {
    return Vllm.isProcessName(name);
  }

  public Verdict read(String prefix, Line line) {
    return read(prefix, null, line);
  }

  /** Reads a line, whose writer is known if syslog or the journal carried it. */
  public Verdict read(String prefix, @Nullable Writer writer, Line line) {
    Verdict verdict =
        writer == null ? Verdict.FOREIGN : systemd.read(writer, line, servers.values());
    if (verdict != Verdict.FOREIGN) {
      return verdict;
    }
    if (Slurm.read(line, out.time(), servers.values())) {
      return Verdict.RECORD;
    }
    Server known = servers.get(prefix);
    Server server = known == null ? create(prefix) : known;
    verdict = server.read(writer, line);
    if (writer != null && verdict == Verdict.RECORD) {
      systemd.heard(server);
    }
    return known == null ? admit(prefix, server, verdict) : verdict;
  }

  public Verdict read(String prefix, Json record) {
    Server server = servers.get(prefix);
    server = server == null ? create(prefix) : server;
    return admit(prefix, server, server.read(record));
  }

  public boolean isEmpty() {
    return servers.isEmpty();
  }

  public boolean gaveEvents() {
    return servers.values().stream().anyMatch(Server::gaveEvents);
  }

  public void settleCrashes() {
    servers.values().forEach(server -> server.life().settleCrash());
  }

  public void stopAll() {
    settleCrashes();
    servers.values().stream().filter(Server::gaveEvents).forEach(server -> server.stopped(null));
  }

  public void save(ArrayNode saved) {
    servers.values().forEach(server -> server.save(saved.addObject()));
  }

  /** Stores what is known of systemd's units, which can come before any server's first line. */
  public void saveUnits(ObjectNode state) {
    systemd.save(state);
  }

  public void restoreUnits(JsonNode state) {
    systemd.restore(state);
  }

  /** About how much memory calls of {@link #forgetSome} can free. */
  public long stateBytes() {
    long bytes = SERVER_BYTES * Math.max(0, servers.size() - 1);
    for (Server server : servers.values()) {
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
    Iterator<Server> oldest = servers.values().iterator();
    oldest.next().life().settleCrash();
    oldest.remove();
  }

  private Server create(String prefix) {
    return prefix.isEmpty() ? unprefixed : new Server(prefix, out);
  }

  /**
   * Remembers a server once its lines show an engine. In a compose log, {@code nginx-1 | } never
   * does, and so does not count towards {@link #MOST_SERVERS}.
   */
  private Verdict admit(String prefix, Server server, Verdict verdict) {
    if (server.isKnown()) {
      servers.put(prefix, server);
    }
    if (servers.size() > MOST_SERVERS) {
      forgetOldest();
    }
    return verdict;
  }
}
