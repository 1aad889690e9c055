package tokentail.ingest.pods;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.Map;
import tokentail.events.Failure;
import tokentail.events.WebRequests;
import tokentail.events.text.Urls;
import tokentail.ingest.probe.Credentials;

/** Where the API server of Kubernetes is, and how we log in. */
public record ApiServer(URI url, Credentials credentials) {
  private static final Path ACCOUNT = Path.of("/var/run/secrets/kubernetes.io/serviceaccount");

  /**
   * That of {@code KUBECONFIG}, or else the cluster in which we run, or else that of the user's own
   * kubeconfig. Throws {@link IllegalArgumentException} if there is none.
   */
  public static ApiServer of(Map<String, String> environment, ObjectMapper yaml) {
    String named = environment.getOrDefault("KUBECONFIG", "").split(":", -1)[0];
    String host = environment.get("KUBERNETES_SERVICE_HOST");
    if (named.isEmpty() && host != null) {
      return new ApiServer(
          URI.create(
              "https://"
                  + Urls.host(host)
                  + ":"
                  + environment.getOrDefault("KUBERNETES_SERVICE_PORT", "443")),
          Credentials.ofFiles(ACCOUNT.resolve("token"), ACCOUNT.resolve("ca.crt")));
    }
    Path file =
        named.isEmpty()
            ? Path.of(environment.getOrDefault("HOME", ""), ".kube", "config")
            : Path.of(named);
    try {
      return ofKubeconfig(yaml.readTree(Files.readAllBytes(file)), file);
    } catch (JacksonException e) {
      throw new IllegalArgumentException(
          file + " is not valid YAML"); // The cause would quote its secrets.
    } catch (IOException e) {
      throw new IllegalArgumentException(
          "kubernetes needs a cluster, but "
              + file
              + " cannot be used ("
              + Failure.reason(e)
              + "): run in a pod, or set KUBECONFIG",
          e);
    }
  }

  private static ApiServer ofKubeconfig(JsonNode config, Path file) throws IOException {
    JsonNode context = named(config, "context", config.path("current-context"));
    JsonNode cluster = named(config, "cluster", context.path("cluster"));
    JsonNode user = named(config, "user", context.path("user"));
    URI url = URI.create(cluster.path("server").asText().replaceFirst("/$", ""));
    if (!WebRequests.isHttp(url)
        || !(user.isEmpty() || user.has("token") || user.has("tokenFile"))) {
      throw new IllegalArgumentException(
          file
              + " must name a server, and a user with a token. For another kind of login, point it at `kubectl proxy`");
    }
    byte[] authorities =
        cluster.has("certificate-authority-data")
            ? Base64.getDecoder().decode(cluster.path("certificate-authority-data").asText())
            : cluster.has("certificate-authority")
                ? Files.readAllBytes(
                    file.resolveSibling(cluster.path("certificate-authority").asText()))
                : null;
    return new ApiServer(
        url,
        new Credentials(
            () ->
                user.has("tokenFile")
                    ? Files.readString(file.resolveSibling(user.path("tokenFile").asText()))
                    : user.path("token").textValue(),
            authorities));
  }

  private static JsonNode named(JsonNode config, String kind, JsonNode name) {
    return config
        .path(kind + "s")
        .valueStream()
        .filter(item -> item.path("name").equals(name))
        .findFirst()
        .orElse(MissingNode.getInstance())
        .path(kind);
  }
}
