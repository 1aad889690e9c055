package tokentail.exporter.fleet;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tokentail.events.Source;

/**
 * Finds an event's server by its source, with no look at the text of its names and labels. It keeps
 * each server's latest source only.
 */
final class ServerIndex {
  private final Map<Source, TrackedServer> servers = new HashMap<>();
  private final Map<TrackedServer, Source> sources = new HashMap<>();

  @Nullable TrackedServer find(Source source) {
    return servers.get(source);
  }

  /** With no source, the server is only taken out. */
  void put(@Nullable Source source, TrackedServer server) {
    remove(server);
    if (source != null) {
      servers.put(source, server);
      sources.put(server, source);
    }
  }

  void remove(TrackedServer server) {
    servers.remove(sources.remove(server), server);
  }
}
