package tokentail.cli;

import static org.apache.kafka.common.acl.AclOperation.CREATE;
import static org.apache.kafka.common.acl.AclOperation.READ;
import static org.apache.kafka.common.acl.AclOperation.WRITE;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tokentail.cli.broker.Nodes;
import tokentail.events.kafka.Cluster;

/** SASL over TLS, against a broker that enforces the ACLs of docs/kafka.md. */
@Tag("slow")
class SecurityTest {
  private static final String PASSWORD = "correct-horse";
  private static final String LOGIN =
      "org.apache.kafka.common.security.plain.PlainLoginModule required ";
  private static final String TOPIC = "tokentail.events";

  @TempDir static Path folder;

  private static Nodes.Node broker;
  private static String secured;
  private static Path keystore;
  private static NumberedLog log;

  @BeforeAll
  static void startBroker() throws Exception {
    keystore = folder.resolve("keystore.p12");
    assertEquals(
        0,
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
                "-genkeypair",
                "-keyalg",
                "EC",
                "-dname",
                "CN=test",
                "-ext",
                "SAN=ip:127.0.0.1",
                "-keystore",
                keystore.toString(),
                "-storepass",
                PASSWORD)
            .start()
            .waitFor());
    secured = "127.0.0.1:" + Nodes.freePort();
    broker =
        Nodes.single(
            folder.resolve("data"),
            Nodes.freePort(),
            Map.of(
                "listeners",
                "SECURED://" + secured,
                "listener.security.protocol.map",
                "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SECURED:SASL_SSL",
                "sasl.enabled.mechanisms",
                "PLAIN",
                "listener.name.secured.plain.sasl.jaas.config",
                LOGIN
                    + "user_agent=\"%1$s\" user_exporter=\"%1$s\" user_replay=\"%1$s\" user_stranger=\"%1$s\";"
                        .formatted(PASSWORD),
                "ssl.keystore.location",
                keystore.toString(),
                "ssl.keystore.password",
                PASSWORD,
                "authorizer.class.name",
                "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
                "super.users",
                "User:ANONYMOUS"));
    try (Admin admin = new Cluster(broker.address(), Map.of()).admin()) {
      admin
          .createAcls(
              Stream.of(
                      allow("agent", ResourceType.TOPIC, TOPIC, CREATE, WRITE),
                      allow("agent", ResourceType.TOPIC, TOPIC + ".positions", CREATE, READ, WRITE),
                      allow("agent", ResourceType.TRANSACTIONAL_ID, TOPIC + ".*", WRITE),
                      allow("exporter", ResourceType.TOPIC, TOPIC, CREATE, READ),
                      allow(
                          "exporter",
                          ResourceType.TOPIC,
                          TOPIC + ".exporter.state",
                          CREATE,
                          READ,
                          WRITE),
                      allow("exporter", ResourceType.GROUP, TOPIC + ".exporter", READ),
                      allow("replay", ResourceType.TOPIC, TOPIC, READ))
                  .flatMap(acls -> acls)
                  .toList())
          .all()
          .get();
    }
    log = new NumberedLog(folder.resolve("chat.log")).append(10);
  }

  private static Stream<AclBinding> allow(
      String user, ResourceType type, String name, AclOperation... operations) {
    ResourcePattern resource =
        new ResourcePattern(
            type,
            name.replace("*", ""),
            name.endsWith("*") ? PatternType.PREFIXED : PatternType.LITERAL);
    return Stream.of(operations)
        .map(
            operation ->
                new AclBinding(
                    resource,
                    new AccessControlEntry(
                        "User:" + user, "*", operation, AclPermissionType.ALLOW)));
  }

  @AfterAll
  static void stopBroker() {
    broker.close();
  }

  private static String trust() {
    return "ssl.truststore.location=" + keystore + "\nssl.truststore.password=" + PASSWORD + "\n";
  }

  private static String login(String user, String password) {
    return "sasl.jaas.config="
        + LOGIN
        + "username=\""
        + user
        + "\" password=\""
        + password
        + "\";\n";
  }

  private static Tokentail start(String properties, Object... args) throws IOException {
    return Tokentail.start(List.of(), environment(properties), args);
  }

  private static Map<String, String> environment(String properties) throws IOException {
    Path file =
        Files.writeString(
            Files.createTempFile(folder, "client", ".properties"),
            "security.protocol=SASL_SSL\nsasl.mechanism=PLAIN\n" + properties);
    return Map.of(
        "TOKENTAIL_BOOTSTRAP_SERVERS",
        secured,
        "TOKENTAIL_KAFKA_CONFIG",
        file.toString(),
        "TOKENTAIL_PARTITIONS",
        "1",
        "TOKENTAIL_LISTEN",
        "127.0.0.1:0",
        "TOKENTAIL_VERBOSE",
        "true");
  }

  @Test
  void worksWithTheDocumentedAcls() throws IOException {
    try (Tokentail ingest = start(trust() + login("agent", PASSWORD), "ingest", log.path);
        Tokentail export = start(trust() + login("exporter", PASSWORD), "export")) {
      Page.await(export, 9, "llm_used_tokens");
      Await.until(
          "the state to be saved",
          export::metrics,
          page -> Page.sum(page, "tokentail_exporter_state_saves_total", "\"ok\"") > 0);
      assertFalse(
          (ingest.stop().succeeded().err() + export.stop().succeeded().err()).contains(PASSWORD));
    }
  }

  @Test
  void namesAWrongPassword() throws IOException {
    assertRefused(
        start(trust() + login("agent", PASSWORD + "s"), "ingest", log.path),
        "authentication failed");
  }

  @Test
  void namesAMissingAcl() throws IOException {
    assertRefused(
        start(trust() + login("stranger", PASSWORD), "export"),
        "not authorized to use the topic " + TOPIC);
  }

  @Test
  void namesAnUntrustedCertificate() throws IOException {
    assertRefused(start(login("agent", PASSWORD), "ingest", "--once", log.path), "TLS handshake");
  }

  @Test
  void doesNotQuoteAMalformedLogin() throws IOException {
    assertRefused(
        start(
            trust() + "sasl.jaas.config=" + LOGIN + "username=\"agent\" \"" + PASSWORD + "\";\n",
            "ingest",
            log.path),
        "sasl.jaas.config is missing or malformed");
  }

  /** The login needs a class from each of the three places that plug-ins can come from. */
  @Test
  void logsInWithPlugInsFromJars() throws IOException {
    Installation installed = new Installation(folder.resolve("my tools"));
    installed.plugIn(
        installed.home.resolve("plugins/login.jar"),
        "PlugInLogin",
        "public class PlugInLogin extends org.apache.kafka.common.security.plain.PlainLoginModule {}");
    Path jars = folder.resolve("my jars");
    installed.plugIn(
        jars.resolve("handler.jar"),
        "PlugInHandler",
        """
        import javax.security.auth.callback.*;

        public class PlugInHandler
            extends org.apache.kafka.common.security.authenticator.SaslClientCallbackHandler {
          public void handle(Callback[] callbacks) {
            for (Callback callback : callbacks) {
              if (callback instanceof NameCallback name) name.setName("agent");
              if (callback instanceof PasswordCallback word) word.setPassword("%s".toCharArray());
            }
          }
        }
        """
            .formatted(PASSWORD));
    Path jar =
        installed.plugIn(
            folder.resolve("single.jar"),
            "PlugInSession",
            "public class PlugInSession extends org.apache.kafka.common.security.authenticator.DefaultLogin {}");
    String properties =
        trust()
            + """
            sasl.jaas.config=PlugInLogin required;
            sasl.client.callback.handler.class=PlugInHandler
            sasl.login.class=PlugInSession
            request.timeout.ms=60000
            """;
    Map<String, String> environment = new HashMap<>(environment(properties));
    environment.put("JAVA_HOME", System.getProperty("java.home"));
    Object[] args = {"ingest", "--once", log.path, "--host-name", "plugged"};

    assertRefused(
        Tokentail.launched(installed.launcher, environment, args), "jar in TOKENTAIL_CLASSPATH");
    environment.put("TOKENTAIL_CLASSPATH", jars + "::" + jar + ":" + folder.resolve("absent"));
    try (Tokentail ingest = Tokentail.launched(installed.launcher, environment, args)) {
      String said = ingest.awaitExit().succeeded().err();
      assertTrue(said.contains("10 decode batches"), said);
      assertTrue(said.contains("absent, which is not there"), said);
    }
  }

  @Test
  void namesALoginModuleThatIsNotOnTheClassPath() throws IOException {
    assertRefused(
        start(trust() + "sasl.jaas.config=com.example.Login required;\n", "export"),
        "com.example.Login): check its name, and name its jar in TOKENTAIL_CLASSPATH");
  }

  private static void assertRefused(Tokentail command, String cause) {
    try (command) {
      Tokentail.Result result = command.awaitExit();
      assertEquals(1, result.status(), result.err());
      assertTrue(result.err().contains(cause), result.err());
      assertFalse(result.err().contains(PASSWORD), result.err());
    }
  }
}
