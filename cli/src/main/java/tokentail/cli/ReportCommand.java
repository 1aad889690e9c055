package tokentail.cli;

import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.Clock;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;
import tokentail.events.Observation;
import tokentail.events.PathStatus;
import tokentail.events.Relay;
import tokentail.events.text.Words;
import tokentail.exporter.detect.IncidentKind;
import tokentail.exporter.fleet.ExportSettings;
import tokentail.exporter.pages.ResultBlock;
import tokentail.exporter.pages.Terminal;
import tokentail.exporter.replay.Selection;
import tokentail.exporter.report.Report;
import tokentail.exporter.report.ReportBuilder;
import tokentail.exporter.report.ReportFormat;
import tokentail.ingest.once.OneOffReader;
import tokentail.ingest.scrape.ScrapeSource;
import tokentail.ingest.scrape.ScrapeSpec;
import tokentail.ingest.source.ReadSettings;
import tokentail.ingest.source.SourceContext;

@Command(
    name = "report",
    description = {
      "Say what happened: each incident with its onset, cause and cost, and how each server did.",
      "A PATH may also be a tar or zip archive, or - for standard input. A URL is watched for a while. With no PATH, Kafka is read."
    })
final class ReportCommand implements Callable<Integer> {
  private static final Logger LOG = LoggerFactory.getLogger(ReportCommand.class);
  private static final String ANY = "any";

  @Spec private @Nullable CommandSpec command;

  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      description =
          "text, json, html, or csv for the usage by model and day. Default: by the extension of --output, else text.")
  @Nullable ReportFormat format;

  @Option(
      names = "--output",
      paramLabel = "FILE",
      description = "Where to write. Default: standard output.")
  @Nullable Path output;

  @Option(
      names = "--fail-on",
      paramLabel = "KIND",
      split = ",",
      description = "Exit with 3 if there was an incident of such a kind, or of any.")
  List<String> failOn = new ArrayList<>();

  @Option(
      names = "--for",
      paramLabel = "TIME",
      description = "How long to watch a server that is given by its URL. Default: 2m.")
  Duration watchFor = Duration.ofMinutes(2);

  @Mixin final SourceOptions source = new SourceOptions();
  @Mixin final SelectionOptions selectionOptions = new SelectionOptions();
  @Mixin final DetectorOptions judging = new DetectorOptions();
  @Mixin final KafkaOptions kafkaOptions = new KafkaOptions();
  @Mixin final CommonOptions common = new CommonOptions();

  @Override
  public Integer call() throws IOException, InterruptedException {
    Set<String> fatalKinds;
    Selection selection;
    try {
      fatalKinds = fatalKinds();
      selection = selectionOptions.selection(Instant.now(), source.zone);
    } catch (IllegalArgumentException e) {
      throw new ParameterException(
          requireNonNull(command).commandLine(), String.valueOf(e.getMessage()));
    }
    ReportFormat chosen = format != null ? format : OutputFile.formatOf(output, ReportFormat.TEXT);
    ExportSettings settings = judging.settings();
    Report outcome;
    boolean incomplete = false;
    try (ProgressLine progress = new ProgressLine(false);
        ReportBuilder report = new ReportBuilder(selection, settings, chosen, progress)) {
      if (source.paths.isEmpty()) {
        Replays.run(
            kafkaOptions,
            selection,
            Map.of(),
            settings,
            progress,
            replay -> {
              replay.readWithWarmUp(report::add);
              return replay;
            });
        outcome = report.finish(List.of(), (file, offset) -> null);
      } else if (source.paths.stream().allMatch(SourceOptions::isUrl)) {
        report.readsFiles();
        List<PathStatus> pages = watch(report);
        outcome = report.finish(pages, (file, offset) -> null);
        incomplete = pages.stream().anyMatch(page -> page.problem() != null);
      } else if (source.paths.stream().anyMatch(SourceOptions::isUrl)) {
        throw new ParameterException(
            common.commandLine(), "A report is of files or of URLs, not of both");
      } else {
        try (OneOffReader reading = source.readingOf(source.paths)) {
          report.readsFiles();
          reading.quiet();
          reading.numberLines();
          try (Relay<Observation> relay =
              new Relay<>("sorter", events -> events.forEach(report::add))) {
            reading.read(relay::add, () -> {}, share -> progress.report("reading", share));
          }
          outcome = report.finish(reading.files(), reading::lineAt);
          incomplete = reading.isIncomplete();
        }
      }
    }
    OutputFile.writeWithVerdict(
        output, common.stdout(), chosen.write(outcome), Terminal.text(outcome.verdict()));
    if (incomplete || outcome.incomplete() || outcome.isEmpty()) {
      return Main.FAILED;
    }
    boolean failing = outcome.results().stream().anyMatch(ResultBlock::mostlyFailed);
    return Stream.concat(
                outcome.counts().keySet().stream(),
                failing ? Stream.of(IncidentKind.FAILING) : Stream.empty())
            .anyMatch(kind -> fatalKinds.contains(kind.toString()))
        ? Main.FOUND
        : 0;
  }

  /** Ctrl-C ends the watch early, and still gives the report. */
  private List<PathStatus> watch(ReportBuilder report) throws InterruptedException {
    List<ScrapeSpec> pages = source.pages();
    CountDownLatch stop = new CountDownLatch(1);
    Shutdown.onSignal(stop::countDown);
    LOG.info("Watching for {}", Words.duration((double) watchFor.toSeconds()));
    SourceContext context =
        SourceContext.of(
            new ReadSettings(source.host(), ReadSettings.Mode.FOLLOW, null, null, Duration.ZERO),
            new SimpleMeterRegistry(),
            Clock.SYSTEM);
    return new ScrapeSource(pages, List.of(), List::of, context)
        .watchFor(watchFor, stop, report::add);
  }

  private Set<String> fatalKinds() {
    List<String> kinds = Stream.of(IncidentKind.values()).map(IncidentKind::toString).toList();
    for (String kind : failOn) {
      if (!kind.equals(ANY) && !kinds.contains(kind)) {
        throw new IllegalArgumentException(
            "--fail-on '%s' is not a kind of incident: choose among %s, or any"
                .formatted(kind, String.join(", ", kinds)));
      }
    }
    return Set.copyOf(failOn.contains(ANY) ? kinds : failOn);
  }
}
