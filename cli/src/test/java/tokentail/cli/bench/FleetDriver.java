package tokentail.cli.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import io.micrometer.core.instrument.Clock;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.Metric;
import org.slf4j.LoggerFactory;
import tokentail.cli.broker.Nodes;
import tokentail.events.kafka.Clients;
import tokentail.events.kafka.Cluster;
import tokentail.events.kafka.Topics;
import tokentail.ingest.agent.CommitInterval;
import tokentail.ingest.agent.Ingester;
import tokentail.ingest.source.ReadSettings;
import tokentail.ingest.source.SourceContext;
import tokentail.ingest.tail.FileSource;
import tokentail.ingest.tail.TailSettings;
import tokentail.ingest.tail.find.FileSpec;
import tokentail.ingest.tail.find.PathGlob;

/**
 * The Java side of {@code bench/run fleet}; it is not a test. It prints a line when it is ready,
 * and ends with its standard input.
 *
 * <ul>
 *   <li>{@code brokers FOLDER} runs three brokers, and prints their addresses.
 *   <li>{@code agents FOLDER BROKERS TOPIC INTERVAL_MILLIS} runs an agent for each folder in
 *       FOLDER. It answers each line of input with the commits, events and bytes sent so far.
 * </ul>
 */
public final class FleetDriver {
  /** Agents start over a heartbeat's time, so that they do not commit in step. */
  private static final long STAGGER_MILLIS = 5_000;

  private FleetDriver() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    ((Logger) LoggerFactory.getLogger("tokentail")).setLevel(Level.WARN);
    Path folder = Path.of(args[1]);
    Supplier<String> answer =
        args[0].equals("brokers")
            ? brokers(folder)
            : agents(folder, args[2], args[3], Duration.ofMillis(Long.parseLong(args[4])));
    var input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    do {
      System.out.println(answer.get());
    } while (input.readLine() != null);
    Runtime.getRuntime().halt(0);
  }

  private static Supplier<String> brokers(Path folder) {
    List<Nodes.Node> nodes = Nodes.three(folder);
    return () -> nodes.stream().map(Nodes.Node::address).collect(Collectors.joining(","));
  }

  private static Supplier<String> agents(
      Path folder, String brokers, String topic, Duration interval)
      throws IOException, InterruptedException {
    List<Path> hosts;
    try (Stream<Path> listed = Files.list(folder)) {
      hosts = listed.sorted().toList();
    }
    var clients = new CountingClients(new Cluster(brokers, Map.of()));
    var topics = new Topics(topic, topic + ".exporter", 12, Duration.ofDays(1), -1);
    var meters = new SimpleMeterRegistry();
    List<Ingester> agents = new ArrayList<>();
    for (Path logs : hosts) {
      String host = logs.getFileName().toString();
      var source = following(host, logs, meters);
      var agent =
          new Ingester(
              source,
              host,
              true,
              new CommitInterval(interval),
              clients,
              topics,
              meters,
              Clock.SYSTEM);
      agents.add(agent);
      new Thread(() -> run(agent), host).start();
      Thread.sleep(STAGGER_MILLIS / hosts.size());
    }
    while (!agents.stream().allMatch(Ingester::ready)) {
      Thread.sleep(100);
    }
    var events = meters.get("tokentail.ingest.events").counter();
    return () -> clients.commits.get() + " " + events.count() + " " + clients.sentBytes();
  }

  private static FileSource following(String host, Path logs, MeterRegistry meters) {
    var source = FileSpec.of(List.of(new PathGlob(logs.toString())), List.of(), ZoneOffset.UTC);
    var reading = new ReadSettings(host, ReadSettings.Mode.FOLLOW, null, null, Duration.ofDays(7));
    return new FileSource(
        new TailSettings(List.of(source), List.of(), 10_000, 1L << 30),
        SourceContext.of(reading, meters, Clock.SYSTEM));
  }

  /** Figures from a fleet that has lost an agent would mislead. */
  private static void run(Ingester agent) {
    try {
      agent.run();
    } catch (InterruptedException | RuntimeException e) {
      System.err.println("an agent failed: " + e);
    }
    Runtime.getRuntime().halt(1);
  }

  /** Real clients, with a count of what their producers do. */
  private static final class CountingClients implements Clients {
    private final AtomicLong commits = new AtomicLong();
    private final List<Metric> sent = new CopyOnWriteArrayList<>();
    private final Cluster cluster;

    CountingClients(Cluster cluster) {
      this.cluster = cluster;
    }

    double sentBytes() {
      return sent.stream().mapToDouble(metric -> (Double) metric.metricValue()).sum();
    }

    @Override
    public String bootstrapServers() {
      return cluster.bootstrapServers();
    }

    @Override
    public Admin admin() {
      return cluster.admin();
    }

    @Override
    public Consumer<byte[], byte[]> consumer(Map<String, ?> overrides) {
      return cluster.consumer(overrides);
    }

    @Override
    @SuppressWarnings("unchecked")
    public Producer<byte[], byte[]> producer(Map<String, ?> overrides) {
      Producer<byte[], byte[]> real = cluster.producer(overrides);
      real.metrics()
          .forEach(
              (name, metric) -> {
                if (name.group().equals("producer-metrics")
                    && name.name().equals("outgoing-byte-total")) {
                  sent.add(metric);
                }
              });
      InvocationHandler counting =
          (proxy, method, args) -> {
            try {
              Object result = method.invoke(real, args);
              if (method.getName().equals("commitTransaction")) {
                commits.incrementAndGet();
              }
              return result;
            } catch (InvocationTargetException e) {
              throw e.getCause();
            }
          };
      return (Producer<byte[], byte[]>)
          Proxy.newProxyInstance(
              Producer.class.getClassLoader(), new Class<?>[] {Producer.class}, counting);
    }
  }
}
