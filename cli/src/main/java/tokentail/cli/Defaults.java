package tokentail.cli;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.IDefaultValueProvider;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;
import tokentail.cli.config.ConfigFile;
import tokentail.events.Failure;

/** The value of an option that no flag gave: from the environment, or else from the config file. */
final class Defaults implements IDefaultValueProvider {
  private static final String CONFIG = "--config";

  private final Map<String, String> environment;
  private final Supplier<CommandSpec> allCommands;
  private final Map<ArgSpec, String> origins = new HashMap<>();
  private @Nullable ConfigFile file;

  Defaults(Map<String, String> environment, Supplier<CommandSpec> allCommands) {
    this.allCommands = allCommands;
    this.environment = environment;
  }

  /** The config file of a command whose arguments have been parsed. */
  static Optional<ConfigFile> configOf(CommandSpec command) {
    return ((Defaults) command.defaultValueProvider()).config(command);
  }

  @Override
  public @Nullable String defaultValue(ArgSpec argument) {
    if (!(argument instanceof OptionSpec option)
        || option.usageHelp()
        || option.versionHelp()
        || option.command().findOption(CONFIG) == null) {
      return null;
    }
    for (String flag : option.names()) {
      String value = fromEnvironment(flag);
      if (value != null) {
        origins.put(option, " (from " + variable(flag) + ")");
        return value;
      }
    }
    ConfigFile config = config(option.command()).orElse(null);
    for (String flag : option.names()) {
      String value = config == null ? null : config.option(flag.substring(2));
      if (value != null) {
        origins.put(option, " (from " + config + ")");
        return value;
      }
    }
    return null;
  }

  /** Where a value that is not on the command line came from, for an error message. */
  String originOf(@Nullable ArgSpec argument) {
    return origins.getOrDefault(argument, "");
  }

  private Optional<ConfigFile> config(CommandSpec command) {
    if (file == null) {
      List<String> flags = command.findOption(CONFIG).stringValues();
      String path = flags.isEmpty() ? fromEnvironment(CONFIG) : flags.get(flags.size() - 1);
      try {
        file = path == null ? null : new ConfigFile(Path.of(path), optionKeys(allCommands.get()));
      } catch (Failure e) {
        throw new ParameterException(command.commandLine(), String.valueOf(e.getMessage()), e);
      }
    }
    return Optional.ofNullable(file);
  }

  /** One file serves every command, so each accepts the others' keys. */
  private static Set<String> optionKeys(CommandSpec root) {
    return root.subcommands().values().stream()
        .flatMap(command -> command.getCommandSpec().optionsMap().keySet().stream())
        .filter(
            flag -> flag.startsWith("--") && !Set.of(CONFIG, "--help", "--version").contains(flag))
        .map(flag -> flag.substring(2))
        .collect(Collectors.toSet());
  }

  private @Nullable String fromEnvironment(String flag) {
    String value = environment.get(variable(flag));
    return value == null || value.isEmpty() ? null : value;
  }

  private static String variable(String flag) {
    return "TOKENTAIL_" + flag.substring(2).replace('-', '_').toUpperCase(Locale.ROOT);
  }
}
