package tokentail.cli;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;
import tokentail.cli.config.OptionValues;
import tokentail.events.Failure;
import tokentail.events.PathStatus;
import tokentail.exporter.compare.Comparison;
import tokentail.exporter.compare.ComparisonFormat;
import tokentail.exporter.compare.Side;
import tokentail.exporter.pages.Terminal;
import tokentail.ingest.once.OneOffReader;

@Command(
    name = "compare",
    customSynopsis = "tokentail compare [OPTIONS] BASE NEW",
    description = {
      "Compare two files, folders or archives of benchmark results or server logs.",
      "It exits with 3 if NEW failed, or is worse than BASE by more than the threshold and the noise,",
      "and with 4 if it is worse by more than the threshold but too noisy to tell."
    })
final class CompareCommand implements Callable<Integer> {
  private static final Logger LOG = LoggerFactory.getLogger(CompareCommand.class);
  private static final int MOST_WARNINGS = 20;
  private static final int TOO_NOISY = 4;

  @Spec private @Nullable CommandSpec command;

  @Option(
      names = "--threshold",
      paramLabel = "PERCENT",
      converter = OptionValues.Percent.class,
      description = "How much worse is a regression. Default: 10%%.")
  double threshold = 0.1;

  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      description =
          "text, json, markdown or html. Default: by the extension of --output, else text.")
  @Nullable ComparisonFormat format;

  @Option(
      names = "--output",
      paramLabel = "FILE",
      description = "Where to write. Default: standard output.")
  @Nullable Path output;

  @Mixin final SourceOptions source = new SourceOptions();
  @Mixin final CommonOptions common = new CommonOptions();

  private boolean incomplete;

  @Override
  public Integer call() {
    if (source.paths.size() != 2) {
      throw new ParameterException(
          requireNonNull(command).commandLine(),
          "Give two paths, BASE and NEW. For several files on a side, give their folder or a quoted glob");
    }
    Comparison comparison =
        Comparison.of(read(source.paths.get(0)), read(source.paths.get(1)), threshold);
    ComparisonFormat chosen =
        format != null ? format : OutputFile.formatOf(output, ComparisonFormat.TEXT);
    OutputFile.writeWithVerdict(
        output, common.stdout(), chosen.write(comparison), Terminal.text(comparison.verdict()));
    if (comparison.pairs().isEmpty() && comparison.failures().isEmpty()) {
      throw new Failure(
          "BASE and NEW have nothing in common to compare: give results of the same benchmark, or logs of like work");
    }
    if (incomplete) {
      return Main.FAILED;
    }
    return comparison.regressions() > 0 || !comparison.failures().isEmpty()
        ? Main.FOUND
        : comparison.unsure() > 0 ? TOO_NOISY : 0;
  }

  private Side read(String path) {
    Side side = new Side(path);
    try (ProgressLine progress = new ProgressLine(false);
        OneOffReader reading = source.readingOf(List.of(path))) {
      reading.quiet();
      reading.read(side::add, () -> {}, share -> progress.report("reading", share));
      incomplete |= reading.isIncomplete();
      List<PathStatus> fruitless =
          reading.files().stream()
              .filter(file -> file.problem() != null)
              .limit(MOST_WARNINGS)
              .toList();
      fruitless.forEach(
          file -> LOG.warn("{}: {}", file.path(), requireNonNull(file.problem()).explanation()));
      if (reading.events() == 0) {
        throw new Failure(
            path + " holds no result and no server's log: see docs/formats.md for what is read");
      }
    }
    return side;
  }
}
