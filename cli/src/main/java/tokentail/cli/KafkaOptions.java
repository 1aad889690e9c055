package tokentail.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Collectors;
import org.apache.commons.io.input.BOMInputStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import tokentail.cli.broker.EmbeddedBroker;
import tokentail.cli.config.OptionValues;
import tokentail.events.Failure;
import tokentail.events.kafka.Cluster;
import tokentail.events.kafka.Topics;

/** Which Kafka to use, and our topics there. */
final class KafkaOptions {
  private static final long EMBEDDED_RETENTION_BYTES = 10L << 30;
  private static final String DEFAULT_TOPIC = "tokentail.events";

  @Option(
      names = {"--bootstrap-servers", "--bootstrap-server"},
      paramLabel = "HOSTS",
      description = "Kafka brokers, as HOST:PORT,... Default: an embedded broker.")
  @Nullable String bootstrapServers;

  @Option(
      names = {"--kafka-config", "--command-config"},
      paramLabel = "FILE",
      description = "Kafka client properties, for TLS and SASL.")
  @Nullable Path kafkaConfig;

  @Option(
      names = "--data-dir",
      paramLabel = "DIR",
      description =
          "The embedded broker's folder. Default: $XDG_STATE_HOME/tokentail, else ~/.local/state/tokentail.")
  @Nullable Path dataDir;

  @Option(
      names = "--broker-port",
      paramLabel = "PORT",
      converter = OptionValues.Port.class,
      description =
          "The embedded broker's loopback port, open to all of the machine's users. Default: a free one, with a password.")
  int brokerPort;

  @Option(
      names = "--topic",
      paramLabel = "NAME",
      converter = OptionValues.KafkaName.class,
      description = "The events topic. Default: " + DEFAULT_TOPIC + ".")
  String topic = DEFAULT_TOPIC;

  @Option(
      names = "--group",
      paramLabel = "NAME",
      converter = OptionValues.KafkaName.class,
      description = "The exporters' consumer group. Default: TOPIC.exporter.")
  @Nullable String group;

  @Option(
      names = "--partitions",
      paramLabel = "N",
      converter = OptionValues.Count.class,
      description = "Partitions of topics that are created. Default: 12, embedded 1.")
  @Nullable Integer partitions;

  @Option(
      names = "--retention",
      paramLabel = "TIME",
      description = "Retention of an events topic that is created. Default: 30d.")
  Duration retention = Duration.ofDays(30);

  @Option(
      names = "--retention-bytes",
      paramLabel = "SIZE",
      converter = OptionValues.Size.class,
      description = "Its size cap for each partition. Default: none, embedded 10GiB.")
  @Nullable Long retentionBytes;

  /** Joins or starts the embedded broker, unless another Kafka was named. */
  /** Whether the options name no cluster, and no file that could name one. */
  boolean isEmbedded() {
    return bootstrapServers == null && kafkaConfig == null;
  }

  Kafka open() throws InterruptedException {
    Map<String, String> properties = clientProperties(kafkaConfig, "--kafka-config");
    String servers =
        bootstrapServers != null ? bootstrapServers : properties.get("bootstrap.servers");
    if (servers != null) {
      return new Kafka(new Cluster(servers, properties), topics(12, -1), null);
    }
    EmbeddedBroker broker = EmbeddedBroker.open(dataDir(), brokerPort);
    Map<String, String> withLogin = new HashMap<>(properties);
    withLogin.putAll(broker.clientProperties());
    return new Kafka(
        new Cluster(broker.address(), withLogin), topics(1, EMBEDDED_RETENTION_BYTES), broker);
  }

  Path dataDir() {
    if (dataDir != null) {
      return dataDir.toAbsolutePath();
    }
    String state = System.getenv().getOrDefault("XDG_STATE_HOME", "");
    String home = System.getenv().getOrDefault("HOME", System.getProperty("user.home"));
    return (state.isEmpty() ? Path.of(home, ".local", "state") : Path.of(state))
        .resolve("tokentail")
        .toAbsolutePath();
  }

  /** The flags that lead another command to the same events. */
  String asFlags() {
    return flag("--bootstrap-servers", bootstrapServers)
        + flag("--kafka-config", kafkaConfig)
        + flag("--data-dir", dataDir)
        + flag("--topic", topic.equals(DEFAULT_TOPIC) ? null : topic);
  }

  private static String flag(String name, @Nullable Object value) {
    return value == null ? "" : " " + name + " " + shellWord(value.toString());
  }

  static String shellWord(String text) {
    return text.matches("[\\w./:,-]+") ? text : "'" + text.replace("'", "'\\''") + "'";
  }

  private Topics topics(int defaultPartitions, long defaultRetentionBytes) {
    return new Topics(
        topic,
        group != null ? group : topic + ".exporter",
        partitions != null ? partitions : defaultPartitions,
        retention,
        retentionBytes != null ? retentionBytes : defaultRetentionBytes);
  }

  /** {@code setting} is what named the file. */
  static Map<String, String> clientProperties(@Nullable Path kafkaConfig, String setting) {
    Properties properties = new Properties();
    if (kafkaConfig != null) {
      try (Reader text =
          new InputStreamReader(BOMInputStream.builder().setPath(kafkaConfig).get(), UTF_8)) {
        properties.load(text);
      } catch (IOException e) {
        throw new Failure(
            "cannot read " + kafkaConfig + " (" + Failure.reason(e) + "): check " + setting, e);
      }
    }
    return properties.stringPropertyNames().stream()
        .collect(Collectors.toMap(name -> name, properties::getProperty));
  }
}
