package tokentail.cli.deploy;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPairGenerator;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import tokentail.cli.Await;
import tokentail.cli.Programs;
import tokentail.cli.Tokentail.Result;

/** A real API server and its etcd on loopback. It has no nodes: objects are admitted, not run. */
final class KubernetesApi implements AutoCloseable {
  private final Path etcd = Programs.require("etcd");
  private final Path apiServer = Programs.require("kube-apiserver");
  private final Path kubectl = Programs.require("kubectl");
  private final List<Command> processes = new ArrayList<>();
  private final Path folder;
  private String store;
  private int port;
  private Command server;

  KubernetesApi(Path folder) {
    this.folder = folder;
  }

  void start() throws Exception {
    store = "http://127.0.0.1:" + freePort();
    String peer = "http://127.0.0.1:" + freePort();
    processes.add(
        new Command(
            folder,
            Map.of(),
            etcd,
            "--data-dir=etcd",
            "--unsafe-no-fsync",
            "--listen-client-urls=" + store,
            "--advertise-client-urls=" + store,
            "--listen-peer-urls=" + peer,
            "--initial-advertise-peer-urls=" + peer,
            "--initial-cluster=default=" + peer));

    port = freePort();
    UUID token = UUID.randomUUID();
    Files.writeString(folder.resolve("tokens.csv"), token + ",admin,1,system:masters\n");
    Files.writeString(folder.resolve("accounts.key"), newKey());
    Files.writeString(
        Helm.kubeconfig(folder),
        """
        apiVersion: v1
        kind: Config
        current-context: test
        contexts: [{name: test, context: {cluster: test, user: admin, namespace: observe}}]
        clusters: [{name: test, cluster: {server: "https://127.0.0.1:%d", certificate-authority: certs/apiserver.crt}}]
        users: [{name: admin, user: {token: "%s"}}]
        """
            .formatted(port, token));
    startServer();
  }

  void stopServer() {
    server.close();
    processes.remove(server);
  }

  void startServer() throws Exception {
    server =
        new Command(
            folder,
            Map.of(),
            apiServer,
            "--etcd-servers=" + store,
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none",
            "--secure-port=" + port,
            "--cert-dir=certs",
            "--token-auth-file=tokens.csv",
            "--authorization-mode=RBAC",
            "--service-cluster-ip-range=10.96.0.0/24",
            "--service-account-issuer=tokentail-test",
            "--service-account-key-file=accounts.key",
            "--service-account-signing-key-file=accounts.key");
    processes.add(server);

    Await.until("the API server to listen", () -> server.messages().contains("Serving securely"));
    Await.until("the API server", () -> kubectl("get", "--raw=/readyz"), r -> r.status() == 0);
  }

  Result kubectl(Object... args) throws Exception {
    Stream<Object> program =
        Stream.of(kubectl, "--kubeconfig=" + Helm.kubeconfig(folder), "--cache-dir=cache");
    return Command.run(folder, Stream.concat(program, Stream.of(args)).toArray());
  }

  Result create(String yaml) throws Exception {
    Path file = Files.writeString(Files.createTempFile(folder, "object", ".yml"), yaml);
    return kubectl("create", "--filename=" + file);
  }

  JsonNode get(String object) throws Exception {
    return Helm.YAML.readTree(kubectl("get", object, "--output=yaml").succeeded().out());
  }

  private static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }

  private static String newKey() throws Exception {
    byte[] key = KeyPairGenerator.getInstance("RSA").generateKeyPair().getPrivate().getEncoded();
    return "-----BEGIN %1$s-----\n%2$s\n-----END %1$s-----\n"
        .formatted("PRIVATE KEY", Base64.getMimeEncoder().encodeToString(key));
  }

  @Override
  public void close() {
    processes.forEach(Command::close);
  }
}
