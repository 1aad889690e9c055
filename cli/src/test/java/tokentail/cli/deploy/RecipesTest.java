package tokentail.cli.deploy;

import static java.time.format.DateTimeFormatter.ISO_LOCAL_DATE_TIME;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static tokentail.cli.deploy.LogFiles.decodeLine;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tokentail.cli.Project;
import tokentail.cli.TestBroker;
import tokentail.cli.Tokentail;

/** The recipes of docs/deploy.md. */
@Tag("slow")
class RecipesTest {
  @TempDir Path folder;

  @Test
  void twoSlurmClustersShareOneKafkaAndOneHostName() throws Exception {
    LogFiles.write(folder.resolve("east/4711/gpu-1.out"), decodeLine(12));
    LogFiles.write(
        folder.resolve("east/4712/gpu-2.out"),
        decodeLine(3)
            + "slurmstepd: error: *** JOB 4712 ON gpu-2 CANCELLED AT "
            + LocalDateTime.now(ZoneId.systemDefault())
                .truncatedTo(ChronoUnit.SECONDS)
                .format(ISO_LOCAL_DATE_TIME)
            + " DUE TO TIME LIMIT ***\n");
    LogFiles.write(folder.resolve("west/90/gpu-1.out"), decodeLine(7));

    try (Tokentail east = cluster("east");
        Tokentail west = cluster("west")) {
      Metrics.await(east, "llm_running_requests", 12, "slurm_job=4711", "node=gpu-1", "host=slurm");
      Metrics.await(west, "llm_running_requests", 7, "slurm_job=90", "node=gpu-1", "host=slurm");
      Metrics.await(east, "llm_server_state", 1, "slurm_job=4712", "state=stopped");

      assertEquals(Set.of("4711/gpu-1", "4712/gpu-2"), Metrics.servers(east));
      assertEquals(Set.of("90/gpu-1"), Metrics.servers(west));
    }
  }

  private Tokentail cluster(String name) throws Exception {
    String example = Files.readString(Project.root().resolve("examples/slurm.yml"));
    Path config =
        Files.writeString(
            folder.resolve(name + ".yml"),
            example.replace("/shared/slurm", folder.resolve(name).toString()));
    return Tokentail.start(
        "run",
        "--config=" + config,
        "--bootstrap-servers=" + TestBroker.shared().bootstrapServers(),
        "--topic=" + TestBroker.shared().newTopic(),
        "--listen=127.0.0.1:0");
  }
}
