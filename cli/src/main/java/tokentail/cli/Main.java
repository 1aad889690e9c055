package tokentail.cli;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.ZoneId;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.UnmatchedArgumentException;
import tokentail.cli.config.OptionValues;
import tokentail.cli.config.Spelling;
import tokentail.events.Failure;

/** The entry point: picks the command, and turns every failure into one line and a status. */
@Command(
    subcommands = {
      ReportCommand.class,
      CompareCommand.class,
      RunCommand.class,
      StatusCommand.class,
      CheckCommand.class,
      IngestCommand.class,
      ExportCommand.class,
      ReplayCommand.class,
      ParseCommand.class,
      DemoCommand.class
    })
public final class Main extends RootCommand {
  private static final Logger LOG = LoggerFactory.getLogger(Main.class);
  static final int FAILED = 1;
  private static final int WRONG_USAGE = 2;

  /** The command worked, and found what it was asked to fail on. */
  static final int FOUND = 3;

  /** For picocli's generator of the completion script, which the build runs. */
  Main() {
    this(OutputStream.nullOutputStream());
  }

  private Main(OutputStream stdout) {
    super(stdout);
  }

  public static void main(String[] args) {
    Shutdown.exit(
        commandLine(System.getenv(), new FileOutputStream(FileDescriptor.out), args).execute(args));
  }

  static CommandLine commandLine(
      Map<String, String> environment, OutputStream stdout, String... args) {
    Defaults defaults = new Defaults(environment, () -> allCommands(stdout).getCommandSpec());
    return RelevantHelp.addTo(commandsFor(args, stdout))
        .setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setOverwrittenOptionsAllowed(true)
        .registerConverter(Duration.class, OptionValues::duration)
        .registerConverter(InetSocketAddress.class, OptionValues::address)
        .registerConverter(ZoneId.class, OptionValues::zone)
        .setDefaultValueProvider(defaults)
        .setParameterExceptionHandler((error, given) -> wrongUsage(error, defaults))
        .setExecutionExceptionHandler(Main::failed);
  }

  /** Reading every command's options is slow, so only the one that is named is read. */
  private static CommandLine commandsFor(String[] args, OutputStream stdout) {
    for (Class<?> command : Main.class.getAnnotation(Command.class).subcommands()) {
      if (args.length > 0 && command.getAnnotation(Command.class).name().equals(args[0])) {
        return new CommandLine(new RootCommand(stdout)).addSubcommand(command);
      }
    }
    return allCommands(stdout);
  }

  private static CommandLine allCommands(OutputStream stdout) {
    return new CommandLine(new Main(stdout));
  }

  private static int wrongUsage(ParameterException error, Defaults defaults) {
    String command = error.getCommandLine().getCommandSpec().qualifiedName();
    String cure = "see " + command + " --help";
    if (error instanceof UnmatchedArgumentException unknown && !unknown.getUnmatched().isEmpty()) {
      Optional<String> meant =
          unknown.isUnknownOption()
              ? unknown.getSuggestions().stream().findFirst()
              : Spelling.nearest(
                  unknown.getUnmatched().get(0), error.getCommandLine().getSubcommands().keySet());
      cure = meant.map(word -> "did you mean " + word + "? Else ").orElse("") + cure;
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
