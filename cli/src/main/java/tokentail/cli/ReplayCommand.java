package tokentail.cli;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;
import tokentail.events.text.Words;
import tokentail.exporter.http.WebServer;
import tokentail.exporter.labels.LabelText;
import tokentail.exporter.replay.Playback;
import tokentail.exporter.replay.RemoteWriter;
import tokentail.exporter.replay.Replay;
import tokentail.exporter.replay.Selection;

@Command(
    name = "replay",
    description =
        "Read history from Kafka: as events, as samples for Prometheus, or as a playback.")
final class ReplayCommand implements Callable<Integer> {
  enum Format {
    EVENTS,
    OPENMETRICS
  }

  private static final Logger LOG = LoggerFactory.getLogger(ReplayCommand.class);

  @Spec private @Nullable CommandSpec command;

  @Mixin final SelectionOptions selectionOptions = new SelectionOptions();

  @Option(
      names = "--timezone",
      paramLabel = "ZONE",
      description = "The zone of a --from or --to that names none. Default: the system's.")
  ZoneId zone = ZoneId.systemDefault();

  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      description = "events (JSON Lines) or openmetrics (for promtool). Default: events.")
  Format format = Format.EVENTS;

  @Option(
      names = "--output",
      paramLabel = "FILE",
      description = "Where to write. Default: standard output.")
  @Nullable Path output;

  @Option(
      names = "--step",
      paramLabel = "TIME",
      description = "Time between samples. Default: 15s.")
  Duration step = Duration.ofSeconds(15);

  @Option(
      names = "--label",
      paramLabel = "K=V",
      split = ",(?=\\w+=)",
      splitSynopsisLabel = ",",
      description = "A label to add to every series or event.")
  Map<String, String> labels = new LinkedHashMap<>();

  @Option(
      names = "--remote-write",
      paramLabel = "URL",
      description = "Send the samples to Prometheus, Mimir or VictoriaMetrics.")
  @Nullable String remoteWrite;

  @Option(
      names = "--remote-write-header",
      paramLabel = "HEADER",
      split = ",(?=[\\w-]+:)",
      splitSynopsisLabel = ",",
      description = "A header to send with them, such as 'Authorization: Bearer TOKEN'.")
  List<String> headers = new ArrayList<>();

  @Option(names = "--serve", description = "Play the range on /metrics and the live page.")
  boolean serve;

  @Option(
      names = "--speed",
      paramLabel = "N",
      description = "Seconds of history that --serve plays in a second. Default: 1.")
  double speed = 1;

  @Mixin final FleetOptions fleet = new FleetOptions();
  @Mixin final KafkaOptions kafkaOptions = new KafkaOptions();
  @Mixin final CommonOptions common = new CommonOptions();

  @Override
  public Integer call() throws IOException, InterruptedException {
    Selection selection;
    RemoteWriter receiver;
    try {
      checkOptions();
      selection = selectionOptions.selection(Instant.now(), zone);
      receiver = receiver();
    } catch (IllegalArgumentException e) {
      throw new ParameterException(
          requireNonNull(command).commandLine(), String.valueOf(e.getMessage()));
    }
    try (ProgressLine progress =
        new ProgressLine(!serve && receiver == null && OutputFile.isStdout(output))) {
      if (serve) {
        play(selection, progress);
      } else if (receiver != null) {
        useReplay(
            selection,
            progress,
            replay -> sumUp("Sent", replay.remoteWrite(step, receiver), replay));
      } else {
        useReplay(selection, progress, this::write);
      }
    }
    return 0;
  }

  private void checkOptions() {
    if ((serve ? 1 : 0) + (remoteWrite != null ? 1 : 0) + (output != null ? 1 : 0) > 1) {
      throw new IllegalArgumentException("Give only one of --output, --remote-write and --serve");
    }
    if (!serve
        && requireNonNull(command).commandLine().getParseResult().hasMatchedOption("--speed")) {
      throw new IllegalArgumentException("--speed needs --serve");
    }
    if (!(speed > 0 && Double.isFinite(speed))) {
      throw new IllegalArgumentException("--speed must be a number above 0, such as 60");
    }
    for (String name : labels.keySet()) {
      if (!LabelText.name(name).equals(name)) {
        throw new IllegalArgumentException(
            "--label adds a label, and '"
                + name
                + "' is not free: choose a snake_case name that our series do not use");
      }
    }
  }

  private @Nullable RemoteWriter receiver() {
    if (remoteWrite == null) {
      return null;
    }
    try {
      return new RemoteWriter(new URI(remoteWrite), headers);
    } catch (URISyntaxException e) {
      throw new IllegalArgumentException("--remote-write is not a URL (" + e.getReason() + ")", e);
    }
  }

  private void useReplay(Selection selection, ProgressLine progress, Consumer<Replay> job)
      throws IOException, InterruptedException {
    withReplay(
        selection,
        progress,
        replay -> {
          job.accept(replay);
          return replay;
        });
  }

  private <T> T withReplay(Selection selection, ProgressLine progress, Function<Replay, T> job)
      throws IOException, InterruptedException {
    return Replays.run(kafkaOptions, selection, labels, fleet.settings(), progress, job);
  }

  private void write(Replay replay) {
    OutputFile.write(
        output,
        common.stdout(),
        out -> {
          if (format == Format.OPENMETRICS) {
            sumUp("Wrote", replay.writeOpenMetrics(step, out), replay);
          } else {
            replay.writeEvents(out);
            LOG.info("Replayed {}", Words.plainCount(replay.events(), "event"));
          }
        });
  }

  private static void sumUp(String verb, long samples, Replay replay) {
    if (samples == 0 && replay.events() > 0) {
      LOG.warn(
          "no sample falls between these events and --to: give a later --to, or a shorter --step");
    }
    LOG.info(
        "{} {} from {}",
        verb,
        Words.plainCount(samples, "sample"),
        Words.plainCount(replay.events(), "event"));
  }

  private void play(Selection selection, ProgressLine progress)
      throws IOException, InterruptedException {
    try (WebServer web = fleet.bind();
        Playback playback = withReplay(selection, progress, Replay::playback)) {
      if (!playback.isEmpty()) {
        Shutdown.onSignal(playback::stop);
        web.serve(playback::view, playback::nowMillis, () -> true);
        Web.announce(fleet.listen, web, true);
        try (ProgressLine playing = new ProgressLine(false)) {
          playback.play(speed, playing);
        }
      }
    }
  }
}
