package tokentail.cli;

import java.io.IOException;
import java.util.Map;
import java.util.function.Function;
import org.apache.kafka.common.KafkaException;
import tokentail.events.Failure;
import tokentail.events.kafka.KafkaErrors;
import tokentail.exporter.fleet.ExportSettings;
import tokentail.exporter.replay.Replay;
import tokentail.exporter.replay.Selection;

/** Reads history for a command, from the Kafka that its options name. */
final class Replays {
  private Replays() {}

  /** Kafka is open only while the job runs. The labels are added to those of every source. */
  static <T> T run(
      KafkaOptions options,
      Selection selection,
      Map<String, String> labels,
      ExportSettings settings,
      ProgressLine progress,
      Function<Replay, T> job)
      throws IOException, InterruptedException {
    try (Kafka kafka = options.open()) {
      if (kafka.runsHere()) {
        Shutdown.onSignal(progress::cancel); // So that the broker is stopped in good order.
      }
      try {
        return job.apply(
            new Replay(
                kafka.cluster(), kafka.topics().events(), selection, labels, settings, progress));
      } catch (KafkaException e) {
        throw new Failure(KafkaErrors.explain(e, kafka.cluster()), e);
      }
    }
  }
}
