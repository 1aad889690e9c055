package tokentail.cli;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;
import tokentail.cli.config.ConfigFile;
import tokentail.cli.config.OptionValues;
import tokentail.exporter.detect.Objectives;
import tokentail.exporter.fleet.ExportSettings;

/** How events become server states and series, live, in a replay or in a report. */
class DetectorOptions {
  @Spec(Spec.Target.MIXEE)
  private @Nullable CommandSpec command;

  @Option(
      names = "--idle-after",
      paramLabel = "TIME",
      description = "Quiet after which a server is idle or stalled. Default: 30s.")
  Duration idleAfter = Duration.ofSeconds(30);

  @Option(
      names = "--forget-after",
      paramLabel = "TIME",
      description = "Silence after which a source's series go. Default: 24h.")
  Duration forgetAfter = Duration.ofHours(24);

  @Option(
      names = "--max-servers",
      paramLabel = "N",
      converter = OptionValues.Count.class,
      description = "How many servers are exported at most. Default: 20000.")
  int maxServers = 20_000;

  @Option(
      names = "--max-series",
      paramLabel = "N",
      converter = OptionValues.Count.class,
      description =
          "The budget for series of requests, HTTP paths and benchmarks. Default: 3000000.")
  int maxSeries = ExportSettings.DEFAULT_MAX_SERIES;

  ExportSettings settings() {
    return new ExportSettings(
        idleAfter,
        forgetAfter,
        maxServers,
        maxSeries,
        Defaults.configOf(requireNonNull(command))
            .map(ConfigFile::objectives)
            .orElse(Objectives.NONE));
  }
}
