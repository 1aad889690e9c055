package tokentail.ingest.pods;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tokentail.events.PathStatus;
import tokentail.events.WebRequests;

/**
 * The pods that a source selects. Once started, a thread keeps them current. While the API server
 * is away, the last that were known stay.
 */
public final class PodWatch {
  private static final Logger LOG = LoggerFactory.getLogger(PodWatch.class);
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final int PODS_A_PAGE = 200;
  private static final int WATCH_SECONDS = 300;
  private static final long RETRY_MILLIS = 2_000;

  /**
   * Which pods are wanted.
   *
   * @param namespace null for all
   * @param node null for all
   */
  public record Selector(
      String labels,
      @Nullable String namespace,
      @Nullable String container,
      @Nullable String node) {}

  private final Supplier<ApiServer> finder;
  private @Nullable ApiServer api;
  private final Selector selector;
  private volatile @Nullable Map<String, PodServer> servers;
  private volatile PathStatus.@Nullable Problem problem;
  private @Nullable Thread thread;
  private volatile boolean stopped;
  private volatile @Nullable InputStream reading;

  public PodWatch(Supplier<ApiServer> finder, Selector selector) {
    this.finder = finder;
    this.selector = selector;
  }

  /**
   * Finds the cluster, which only a command that watches pods needs. Throws {@link
   * IllegalArgumentException} if there is none.
   */
  public ApiServer api() {
    api = api == null ? finder.get() : api;
    return api;
  }

  public void start() {
    stopped = false;
    thread = new Thread(this::run, "pod-watch");
    thread.setDaemon(true);
    thread.start();
  }

  public void stop() {
    stopped = true;
    Optional.ofNullable(thread).ifPresent(Thread::interrupt);
    Utils.closeQuietly(reading, "a watch of pods");
  }

  /**
   * Whether the API server has ever answered. Until then, a pod that is not known may still exist.
   */
  public boolean hasListed() {
    return servers != null;
  }

  /** By name. */
  public Map<String, PodServer> servers() {
    return requireNonNullElse(servers, Map.of());
  }

  public PathStatus status() {
    return new PathStatus(toString(), servers().size(), 0, 0, problem);
  }

  private void run() {
    HttpClient http = null;
    try {
      while (!stopped) {
        try {
          http =
              http != null
                  ? http
                  : WebRequests.client().sslContext(api().credentials().trust()).build();
          watch(http, list(http));
        } catch (IOException e) {
          if (problem == null && !stopped) {
            trouble(PathStatus.Problem.NO_ANSWER);
          }
        }
        Thread.sleep(RETRY_MILLIS);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void trouble(PathStatus.Problem found) {
    if (problem != found) {
      LOG.warn(
          "{}: the API server cannot be asked, since {}. {}",
          this,
          found.explanation(),
          found.cure());
    }
    problem = found;
  }

  /** Returns the version of the list. */
  private String list(HttpClient http) throws IOException, InterruptedException {
    Map<String, PodServer> found = new ConcurrentHashMap<>();
    JsonNode page = JSON.createObjectNode();
    do {
      try (InputStream body =
          get(
              http,
              "&limit="
                  + PODS_A_PAGE
                  + "&continue="
                  + encoded(page.at("/metadata/continue").asText()))) {
        page = JSON.readTree(body);
      }
      page.path("items").forEach(pod -> put(found, pod, false));
    } while (!page.at("/metadata/continue").asText().isEmpty());
    servers = found;
    problem = null;
    return page.at("/metadata/resourceVersion").asText();
  }

  private void watch(HttpClient http, String version) throws IOException, InterruptedException {
    Map<String, PodServer> current = servers();
    try (InputStream body =
            get(
                http,
                "&watch=true&timeoutSeconds="
                    + WATCH_SECONDS
                    + "&resourceVersion="
                    + encoded(version));
        MappingIterator<JsonNode> changes =
            JSON.readerFor(JsonNode.class).readValues(JSON.createParser(body))) {
      while (!stopped && changes.hasNextValue()) {
        JsonNode change = changes.nextValue();
        put(current, change.path("object"), change.path("type").asText().equals("DELETED"));
      }
    }
  }

  private void put(Map<String, PodServer> into, JsonNode pod, boolean deleted) {
    PodServer server = PodServer.of(pod, selector.container());
    if (server != null) {
      into.compute(server.name(), (name, known) -> deleted ? null : server);
    } else {
      into.values().removeIf(known -> known.uid().equals(pod.at("/metadata/uid").asText()));
    }
  }

  private InputStream get(HttpClient http, String more) throws IOException, InterruptedException {
    HttpRequest.Builder request =
        WebRequests.to(
                URI.create(
                    api().url()
                        + "/api/v1/"
                        + (selector.namespace() == null
                            ? ""
                            : "namespaces/" + encoded(selector.namespace()) + "/")
                        + "pods?labelSelector="
                        + encoded(selector.labels())
                        + (selector.node() == null
                            ? ""
                            : "&fieldSelector=" + encoded("spec.nodeName=" + selector.node()))
                        + more))
            .timeout(Duration.ofSeconds(30));
    api().credentials().authorization().ifPresent(value -> request.header("Authorization", value));
    HttpResponse<InputStream> answer =
        http.send(request.build(), HttpResponse.BodyHandlers.ofInputStream());
    InputStream body = answer.body();
    reading = body;
    if (answer.statusCode() != 200) {
      body.close();
      trouble(
          answer.statusCode() == 400
              ? PathStatus.Problem.BAD_SELECTOR
              : answer.statusCode() == 401 || answer.statusCode() == 403
                  ? PathStatus.Problem.NOT_ALLOWED
                  : PathStatus.Problem.NO_ANSWER);
      throw new IOException("it answers " + answer.statusCode());
    }
    // A connection that is cut without a word would otherwise be read for ever.
    CompletableFuture.delayedExecutor(WATCH_SECONDS + 30, TimeUnit.SECONDS)
        .execute(() -> Utils.closeQuietly(body, "a watch of pods"));
    return body;
  }

  private static String encoded(String text) {
    return URLEncoder.encode(text, UTF_8);
  }

  @Override
  public String toString() {
    return "kubernetes:" + selector.labels();
  }
}
