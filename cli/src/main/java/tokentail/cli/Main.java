package tokentail.cli;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.ZoneId;
import java.util.Map;
import java.util.Objects;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;
import tokentail.events.Failure;

/** The entry point: picks the command, and turns every failure into one line and a status. */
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
    },
    subcommands = {
      ReportCommand.class,
      CompareCommand.class,
      RunCommand.class,
      IngestCommand.class,
      ExportCommand.class,
      ReplayCommand.class,
      ParseCommand.class,
      DemoCommand.class
    })
public final class Main {
  private static final Logger LOG = LoggerFactory.getLogger(Main.class);
  static final int FAILED = 1;
  private static final int WRONG_USAGE = 2;

  /** The command worked, and found what it was asked to fail on. */
  static final int FOUND = 3;

  private Main() {}

  public static void main(String[] args) {
    Shutdown.exit(commandLine(System.getenv()).execute(args));
  }

  static CommandLine commandLine(Map<String, String> environment) {
    Defaults defaults = new Defaults(environment);
    return new CommandLine(new Main())
        .setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setOverwrittenOptionsAllowed(true)
        .registerConverter(Duration.class, Values::duration)
        .registerConverter(InetSocketAddress.class, Values::address)
        .registerConverter(ZoneId.class, Values::zone)
        .setDefaultValueProvider(defaults)
        .setParameterExceptionHandler((error, args) -> wrongUsage(error, defaults))
        .setExecutionExceptionHandler(Main::failed);
  }

  private static int wrongUsage(ParameterException error, Defaults defaults) {
    String command = error.getCommandLine().getCommandSpec().qualifiedName();
    String cure = "see " + command + " --help";
    if (error instanceof UnmatchedArgumentException unknown
        && !unknown.getSuggestions().isEmpty()) {
      cure = "did you mean " + unknown.getSuggestions().get(0) + "? Else " + cure;
    }
    if (error.getCause() instanceof Failure failure) {
      LOG.error("{}", failure.getMessage());
    } else {
      LOG.error("{}{}; {}", error.getMessage(), defaults.originOf(error.getArgSpec()), cure);
    }
    return WRONG_USAGE;
  }

  private static int failed(Exception error, CommandLine command, ParseResult parsed) {
    if (error instanceof Failure) {
      LOG.error("{}", error.getMessage(), error);
    } else {
      LOG.error(
          "tokentail failed unexpectedly ({}): run it again with --verbose for details",
          error.toString(),
          error);
    }
    return FAILED;
  }

  static final class Version implements IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {
        "tokentail "
            + Objects.requireNonNullElse(
                Main.class.getPackage().getImplementationVersion(), "(not packaged)")
      };
    }
  }
}
