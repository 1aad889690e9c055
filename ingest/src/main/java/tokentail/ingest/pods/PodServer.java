package tokentail.ingest.pods;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tokentail.events.text.Urls;

/**
 * The container of a pod that runs a server.
 *
 * @param name {@code namespace/pod/container}, as its log would be named
 * @param ip as it stands in a URL
 * @param uid tells a pod from an earlier one of the same name
 * @param ending whether the pod is being deleted, or has finished
 */
public record PodServer(
    String name,
    String ip,
    String node,
    String uid,
    int restarts,
    boolean ready,
    boolean outOfMemory,
    boolean ending) {
  /** The capture that stands for {@link #ip}. */
  public static final String IP = "pod_ip";

  private static final String WORKER_INDEX = "leaderworkerset.sigs.k8s.io/worker-index";

  /**
   * Null if it has no address yet, or no such container, or is a worker for which its group's
   * leader speaks. By default the container is the one that kubectl would choose.
   */
  static @Nullable PodServer of(JsonNode pod, @Nullable String wanted) {
    JsonNode metadata = pod.path("metadata");
    String container =
        wanted != null
            ? wanted
            : metadata
                .path("annotations")
                .path("kubectl.kubernetes.io/default-container")
                .asText(pod.at("/spec/containers/0/name").asText());
    String ip = pod.at("/status/podIP").asText();
    if (ip.isEmpty()
        || !metadata.path("labels").path(WORKER_INDEX).asText("0").equals("0")
        || named(pod.at("/spec/containers"), container).isMissingNode()) {
      return null;
    }
    JsonNode status = named(pod.at("/status/containerStatuses"), container);
    return new PodServer(
        metadata.path("namespace").asText()
            + "/"
            + metadata.path("name").asText()
            + "/"
            + container,
        Urls.host(ip),
        pod.at("/spec/nodeName").asText(),
        metadata.path("uid").asText(),
        status.path("restartCount").asInt(),
        status.path("ready").asBoolean(),
        status.at("/lastState/terminated/reason").asText().equals("OOMKilled"),
        metadata.has("deletionTimestamp")
            || Set.of("Succeeded", "Failed").contains(pod.at("/status/phase").asText()));
  }

  private static JsonNode named(JsonNode list, String name) {
    return list.valueStream()
        .filter(item -> item.path("name").asText().equals(name))
        .findFirst()
        .orElse(MissingNode.getInstance());
  }
}
