package tokentail.cli;

import static java.util.Objects.requireNonNull;

import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;
import tokentail.cli.config.ConfigFile;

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

  CommandLine commandLine() {
    return requireNonNull(command).commandLine();
  }

  Optional<ConfigFile> config() {
    return Defaults.configOf(requireNonNull(command));
  }

  /** Makes the command's plan now, and again from the same arguments at each SIGHUP. */
  Reload reloading(DaemonPlan.Maker maker) {
    String[] args =
        commandLine().getParent().getParseResult().originalArgs().toArray(String[]::new);
    return new Reload(
        maker.plan(),
        () ->
            Main.commandLine(System.getenv(), stdout(), args)
                .parseArgs(args)
                .subcommand()
                .commandSpec()
                .commandLine()
                .<DaemonPlan.Maker>getCommand()
                .plan());
  }

  OutputStream stdout() {
    return ((RootCommand) requireNonNull(command).root().userObject()).stdout;
  }
}
