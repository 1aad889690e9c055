package tokentail.cli;

import static java.util.Objects.requireNonNull;

import java.io.OutputStream;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The options of every command. */
final class CommonOptions {
  @Spec(Spec.Target.MIXEE)
  private @Nullable CommandSpec command;

  @SuppressWarnings("UnusedVariable") // Defaults reads it from the parser, before any field is set.
  @Option(
      names = "--config",
      paramLabel = "FILE",
      description = "YAML file with any option, and sources.")
  private @Nullable Path config;

  @Option(
      names = "--verbose",
      description = "Also print Kafka's warnings, every file, and stack traces.")
  void verbose(boolean on) {
    if (on) {
      Logging.verbose();
    }
  }

  OutputStream stdout() {
    return ((RootCommand) requireNonNull(command).root().userObject()).stdout;
  }
}
