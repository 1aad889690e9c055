package tokentail.cli;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import picocli.CommandLine;
import picocli.CommandLine.Model.UsageMessageSpec;

/**
 * Cuts down to their names, in a command's help, the options that it shares with other commands and
 * has little use for.
 */
final class RelevantHelp {
  private static final List<String> OF_WRITERS =
      List.of("--group", "--partitions", "--retention", "--retention-bytes", "--broker-port");
  private static final List<String> OF_KAFKA =
      List.of("--bootstrap-servers", "--kafka-config", "--data-dir", "--topic");
  private static final List<String> OF_RUNNING =
      List.of(
          "--backfill-older",
          "--max-held-bytes",
          "--keep-positions",
          "--commit-interval",
          "--max-servers",
          "--max-series",
          "--idle-after",
          "--forget-after",
          "--allowed-hosts");

  private static final Map<String, List<List<String>>> HIDDEN =
      Map.of(
          "report", List.of(OF_WRITERS),
          "replay", List.of(OF_WRITERS),
          "ingest", List.of(List.of("--group")),
          "demo", List.of(OF_WRITERS, List.of("--max-servers", "--max-series", "--forget-after")),
          "check", List.of(OF_WRITERS, OF_KAFKA, OF_RUNNING));

  private RelevantHelp() {}

  static CommandLine addTo(CommandLine root) {
    root.getSubcommands()
        .forEach(
            (name, command) -> {
              Set<String> hidden =
                  HIDDEN.getOrDefault(name, List.of()).stream()
                      .flatMap(List::stream)
                      .collect(Collectors.toSet());
              command
                  .getHelpSectionMap()
                  .put(
                      UsageMessageSpec.SECTION_KEY_OPTION_LIST,
                      help ->
                          help.optionListExcludingGroups(
                                  command.getCommandSpec().options().stream()
                                      .filter(option -> !hidden.contains(option.longestName()))
                                      .toList())
                              + (hidden.isEmpty()
                                  ? ""
                                  : "\nAccepted, but rarely needed here:\n"
                                      + String.join(" ", new TreeSet<>(hidden))
                                          .replaceAll("(.{1,90})(?: |$)", "  $1\n")));
            });
    return root;
  }
}
