package tokentail.cli;

import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.ParameterException;
import tokentail.cli.config.ConfigFile;
import tokentail.cli.config.Spelling;
import tokentail.events.Failure;
import tokentail.events.Source;
import tokentail.exporter.detect.Objectives;
import tokentail.exporter.labels.LabelText;
import tokentail.exporter.notify.Receiver;

/**
 * What a long-running command is to do, once its options and config file have been checked. A
 * reload makes another.
 *
 * @param agent null if it reads no logs
 */
record DaemonPlan(
    @Nullable Agent agent,
    Objectives objectives,
    List<Receiver> receivers,
    Optional<ConfigFile> config) {
  private static final Logger LOG = LoggerFactory.getLogger(DaemonPlan.class);

  /** The labels that a server can have without its source giving them. */
  private static final Set<String> OWN_LABELS =
      Set.of(
          "host",
          "server",
          "engine",
          "model",
          "worker",
          "version",
          "namespace",
          "pod",
          "container",
          "owner",
          Source.NODE);

  /** A command that can read its settings again. */
  interface Maker {
    /** Throws {@link ParameterException} or {@link Failure} for a mistake. */
    DaemonPlan plan();
  }

  boolean hasTheSourcesOf(DaemonPlan other) {
    return config.isEmpty() || config.get().agreesWith(other.config.orElseThrow(), "sources");
  }

  /**
   * A match on a label that no server has is a mistake, unless other agents may give their servers
   * that label. Then it gets a warning.
   */
  DaemonPlan withKnownLabels(boolean onlyAgent, CommandLine command) {
    Set<String> known = new HashSet<>(OWN_LABELS);
    if (agent != null) {
      agent.others().labelNames().forEach(name -> known.add(LabelText.name(name)));
      agent
          .files()
          .sources()
          .forEach(
              spec ->
                  spec.paths()
                      .forEach(
                          glob ->
                              glob.captureNames()
                                  .forEach(name -> known.add(LabelText.name(name)))));
    }
    Stream<String> matched =
        Stream.concat(
                objectives.entries().stream().map(Objectives.Entry::match),
                receivers.stream()
                    .flatMap(receiver -> receiver.filters().stream())
                    .map(Receiver.Filter::match))
            .flatMap(match -> match.tests().keySet().stream());
    Stream<String> shared =
        objectives.entries().stream()
            .map(Objectives.Entry::peersBy)
            .filter(Objects::nonNull)
            .flatMap(List::stream);
    for (String label :
        Stream.concat(matched, shared).filter(name -> !known.contains(name)).distinct().toList()) {
      Optional<String> meant = Spelling.nearest(label, known);
      String message =
          "no source here has the label \"%s\": %s"
              .formatted(
                  label,
                  meant
                      .map(word -> "did you mean \"" + word + "\"?")
                      .orElse("add it to a source's labels"));
      if (onlyAgent && (agent != null || meant.isPresent())) {
        throw new ParameterException(
            command, message, new Failure(config.map(file -> file + ": ").orElse("") + message));
      } else if (agent != null || meant.isPresent()) {
        LOG.warn("{}", message);
      }
    }
    return this;
  }
}
