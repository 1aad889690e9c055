package tokentail.cli.broker;

import java.io.IOException;
import java.net.BindException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.utils.internals.Exit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tokentail.events.Failure;
import tokentail.events.kafka.Cluster;
import tokentail.ingest.publish.Rewind;

/**
 * The broker of a data dir. The first process to want it runs it and later ones join; when that
 * process ends, one of the others takes over on the same port.
 */
public final class EmbeddedBroker implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(EmbeddedBroker.class);
  private static final long NEARLY_FULL_BYTES = 8 << 20;

  private final DataDir dataDir;
  private final CountDownLatch closed = new CountDownLatch(1);
  private int port;

  /** Null if the broker is open to the machine's other users. */
  private @Nullable Login login;

  /** Whether agents have yet to read again what a cut segment lost. */
  private boolean rewound;

  private @Nullable KafkaNode node;

  private EmbeddedBroker(DataDir dataDir) {
    this.dataDir = dataDir;
  }

  /** What the broker keeps in a data dir. */
  public static List<Path> filesIn(Path dataDir) {
    return DataDir.OWN_FILES.stream().map(dataDir::resolve).toList();
  }

  /**
   * Returns once the broker takes requests. Port 0 is its last port if free, and else any. Only a
   * broker whose port is given takes clients with no password.
   */
  public static EmbeddedBroker open(Path path, int port) throws InterruptedException {
    try {
      EmbeddedBroker broker = new EmbeddedBroker(new DataDir(path));
      broker.runOrJoin(port);
      return broker;
    } catch (IOException e) {
      throw new Failure(
          "cannot use the data dir "
              + path
              + " ("
              + Failure.reason(e)
              + "): give another with --data-dir",
          e);
    }
  }

  public String address() {
    return KafkaNode.LOOPBACK + ":" + port;
  }

  /** What a client needs beside the address. */
  public Map<String, String> clientProperties() {
    return login == null ? Map.of() : login.clientProperties();
  }

  /** The file with which kcat can log in, if it has to. */
  public Optional<Path> kcatConfig() {
    return Optional.ofNullable(login).map(any -> dataDir.kcatConfig());
  }

  public String dataDir() {
    return dataDir.toString();
  }

  /** Whether the broker runs in this process. */
  public synchronized boolean isOurs() {
    return node != null;
  }

  private void runOrJoin(int wantedPort) throws IOException, InterruptedException {
    while (!dataDir.tryToOwn()) {
      if (dataDir.isAnnounced()) {
        port = dataDir.lastPort();
        login = Files.exists(dataDir.kcatConfig()) ? dataDir.login() : null;
        Thread standby = new Thread(this::standBy, "broker-standby");
        standby.setDaemon(true);
        standby.start();
        return;
      }
      Thread.sleep(100);
    }
    port = choosePort(wantedPort);
    login = wantedPort == 0 ? dataDir.login() : null;
    start();
  }

  private int choosePort(int wanted) throws IOException {
    try {
      return KafkaNode.freePort(wanted == 0 ? dataDir.lastPort() : wanted);
    } catch (BindException e) {
      if (wanted == 0) {
        return KafkaNode.freePort(0);
      }
      throw new Failure(
          "the embedded broker cannot listen on port "
              + wanted
              + " ("
              + Failure.reason(e)
              + "): choose another with --broker-port",
          e);
    }
  }

  private synchronized void start() throws IOException {
    if (dataDir.freeBytes() < NEARLY_FULL_BYTES) {
      throw new Failure(explainFault(null));
    }
    // Kafka ends the JVM without a word when it cannot write. What was committed stays readable.
    Exit.Procedure explainAndHalt =
        (status, message) -> {
          LOG.error("{}", explainFault(message));
          Runtime.getRuntime().halt(1);
        };
    Exit.setExitProcedure(explainAndHalt);
    Exit.setHaltProcedure(explainAndHalt);
    Map<String, String> settings = new HashMap<>(KafkaNode.alone(port));
    settings.putAll(dataDir.login().brokerSettings(login == null));
    // With no replica, only the disk can keep events and positions in step through a power loss.
    settings.put("log.flush.interval.messages", "1");
    if (login == null) {
      Files.deleteIfExists(dataDir.kcatConfig());
    } else {
      dataDir.writeSecret(dataDir.kcatConfig(), login.kcatConfig(address()));
    }
    Segments segments = dataDir.segments();
    boolean whole = segments.unseal();
    try {
      node = KafkaNode.start(dataDir.kafka(), settings);
      rewound =
          !whole
              && Rewind.whereEventsAreLost(
                  new Cluster(address(), clientProperties()), segments::compactedBefore);
    } catch (Exception e) {
      throw new Failure(explainFault(e.getMessage()), e);
    }
    dataDir.announce(port);
  }

  private String explainFault(@Nullable String message) {
    if (dataDir.freeBytes() < NEARLY_FULL_BYTES) {
      return "the disk under "
          + dataDir
          + " is full, so the embedded broker cannot run: free some space and start again; nothing committed is lost";
    }
    return "the embedded broker in "
        + dataDir
        + " failed"
        + (message == null ? "" : " (" + message + ")")
        + ": start again with --verbose to see Kafka's own messages";
  }

  private void standBy() {
    try {
      while (!closed.await(500, TimeUnit.MILLISECONDS) && !takeOver()) {
        LOG.trace("Another process still runs the broker");
      }
    } catch (IOException | InterruptedException | Failure e) {
      LOG.warn("cannot take over the embedded broker: {}", e.getMessage());
    }
  }

  private synchronized boolean takeOver() throws IOException {
    if (closed.getCount() == 0 || !dataDir.tryToOwn()) {
      return false;
    }
    LOG.info("The process that ran the embedded broker has ended, so this one runs it now");
    start();
    return true;
  }

  @Override
  public synchronized void close() throws IOException {
    closed.countDown();
    if (node != null) {
      node.close();
      // Without the seal, the next start looks again, and repeats the warning if it still holds.
      if (!rewound) {
        dataDir.segments().seal();
      }
    }
    dataDir.close();
  }
}
