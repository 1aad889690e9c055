package tokentail.cli;

import java.io.OutputStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.ScopeType;

/** The command line without its commands: what all of them inherit. */
@Command(
    name = "tokentail",
    description =
        "Tails LLM server logs and benchmark results into Kafka, and exports Prometheus metrics.",
    mixinStandardHelpOptions = true,
    versionProvider = Main.Version.class,
    scope = ScopeType.INHERIT,
    sortOptions = false,
    abbreviateSynopsis = true,
    usageHelpWidth = 100,
    footer = {
      "",
      "A flag beats TOKENTAIL_<OPTION> in the environment, which beats the --config file."
    })
class RootCommand {
  /** Not {@code System.out}, which hides failed writes. */
  final OutputStream stdout;

  RootCommand(OutputStream stdout) {
    this.stdout = stdout;
  }
}
