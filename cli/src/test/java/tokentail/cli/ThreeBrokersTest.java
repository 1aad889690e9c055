package tokentail.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tokentail.cli.broker.Nodes;
import tokentail.events.kafka.Cluster;

@Tag("slow")
class ThreeBrokersTest {
  private static final String TOPIC = "tokentail.events";

  @TempDir Path folder;

  @Test
  void losesAndRepeatsNothingWhenABrokerStopsUnderLoad() throws Exception {
    List<Nodes.Node> brokers = new ArrayList<>(Nodes.three(folder));
    String servers = brokers.stream().map(Nodes.Node::address).collect(Collectors.joining(","));
    NumberedLog log = new NumberedLog(folder.resolve("chat.log")).append(10);
    try (Tokentail ingest =
            Tokentail.start("ingest", log.path, "--bootstrap-servers", servers, "--partitions", 1);
        Tokentail export =
            Tokentail.start(
                "export",
                "--bootstrap-servers",
                servers,
                "--partitions",
                1,
                "--listen",
                "127.0.0.1:0");
        Committed committed = new Committed(servers, TOPIC);
        Admin admin = new Cluster(servers, Map.of()).admin()) {
      committed.assertHolds(log);
      var partition =
          admin.describeTopics(List.of(TOPIC)).allTopicNames().get().get(TOPIC).partitions().get(0);
      assertEquals(3, partition.replicas().size());

      CompletableFuture<Void> stopped =
          CompletableFuture.runAsync(brokers.remove(partition.leader().id())::close);
      Await.until("the leader to stop", () -> log.append(200) != null && stopped.isDone());
      committed.assertHolds(log.append(20_000));
      Page.await(export, log.written() - 1.0, "llm_used_tokens");
      ingest.stop().succeeded();
    } finally {
      brokers.parallelStream().forEach(Nodes.Node::close);
    }
  }
}
