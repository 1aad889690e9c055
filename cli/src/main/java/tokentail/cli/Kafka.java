package tokentail.cli;

import java.io.IOException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tokentail.cli.broker.EmbeddedBroker;
import tokentail.events.kafka.Cluster;
import tokentail.events.kafka.Topics;

/** The Kafka that a command works with. Closing it stops an embedded broker that we run. */
record Kafka(Cluster cluster, Topics topics, @Nullable EmbeddedBroker embedded)
    implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Kafka.class);

  boolean runsHere() {
    return embedded != null && embedded.isOurs();
  }

  void announce() {
    String kind =
        embedded == null
            ? ""
            : " (embedded"
                + (runsHere() ? "" : " in another tokentail")
                + ", data in "
                + embedded.dataDir()
                + ")";
    LOG.info("Kafka:   {}{}, topic {}", cluster.bootstrapServers(), kind, topics.events());
    Optional.ofNullable(embedded)
        .flatMap(EmbeddedBroker::kcatConfig)
        .ifPresent(
            config ->
                LOG.info(
                    "Events:  kcat -F {} -C -t {}",
                    KafkaOptions.shellWord(config.toString()),
                    topics.events()));
  }

  @Override
  public void close() throws IOException {
    if (embedded != null) {
      embedded.close();
    }
  }
}
