package tokentail.cli.config;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tokentail.ingest.pods.ApiServer;
import tokentail.ingest.pods.PodWatch;

/** A source's {@code kubernetes}. */
record KubernetesEntry(
    @Nullable String selector, @Nullable String namespace, @Nullable String container) {
  /**
   * A source that reads logs can only have those of its own node, which the chart names in {@code
   * NODE_NAME}.
   */
  static PodWatch read(JsonNode part, boolean readsLogs) {
    KubernetesEntry entry = Binder.bind(part, KubernetesEntry.class, " in kubernetes", Map.of());
    Map<String, String> environment = System.getenv();
    return new PodWatch(
        () -> ApiServer.of(environment, Binder.YAML),
        new PodWatch.Selector(
            requireNonNullElse(entry.selector, ""),
            entry.namespace,
            entry.container,
            readsLogs ? environment.get("NODE_NAME") : null));
  }
}
