package tokentail.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.Clock;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import tokentail.cli.config.Sources;
import tokentail.events.Failure;
import tokentail.events.Lifecycle;
import tokentail.events.Observation;
import tokentail.events.Origin;
import tokentail.events.Source;
import tokentail.events.text.Urls;
import tokentail.events.text.Words;
import tokentail.exporter.detect.Objectives;
import tokentail.exporter.labels.LabelMatch;
import tokentail.exporter.labels.LabelText;
import tokentail.exporter.labels.Labels;
import tokentail.exporter.labels.NaturalOrder;
import tokentail.exporter.labels.Pod;
import tokentail.exporter.notify.Poster;
import tokentail.exporter.notify.Receiver;
import tokentail.exporter.pages.Terminal;
import tokentail.ingest.agent.CommitInterval;
import tokentail.ingest.once.OneOffReader;
import tokentail.ingest.source.ReadSettings;
import tokentail.ingest.source.SourceContext;
import tokentail.ingest.tail.FileSource;
import tokentail.ingest.tail.TailSettings;
import tokentail.ingest.tail.find.FileSpec;

@Command(
    name = "check",
    description =
        "Check the options and the config file as run would, and say what they match. It starts nothing.")
final class CheckCommand implements Callable<Integer> {
  private static final int MOST_NAMED = 5;

  @Option(names = "--notify-test", description = "Also send one trial message to each receiver.")
  boolean notifyTest;

  @Mixin final SourceOptions source = new SourceOptions();
  @Mixin final FollowOptions follow = new FollowOptions(CommitInterval.SHORTEST);
  @Mixin final FleetOptions fleet = new FleetOptions();
  @Mixin final NotifyOptions notify = new NotifyOptions();
  @Mixin final KafkaOptions kafka = new KafkaOptions();
  @Mixin final CommonOptions common = new CommonOptions();

  private final StringBuilder out = new StringBuilder();

  @Override
  public Integer call() throws IOException, InterruptedException {
    DaemonPlan plan = plan();
    List<Labels> servers = plan.agent() == null ? List.of() : describe(plan.agent());
    List<Objectives.Entry> objectives = plan.objectives().entries();
    for (int i = 0; i < objectives.size(); i++) {
      Instant until = objectives.get(i).until();
      say(
          "Objective "
              + (i + 1)
              + ": "
              + matched(List.of(objectives.get(i).match()), servers)
              + (until == null
                  ? ""
                  : (until.isAfter(Instant.now()) ? ", until " : ", but ended at ") + until));
    }
    boolean delivered = true;
    for (Receiver receiver : plan.receivers()) {
      say(
          "Receiver "
              + receiver
              + ": "
              + matched(receiver.filters().stream().map(Receiver.Filter::match).toList(), servers));
      if (notifyTest) {
        Optional<String> trouble =
            new Poster(receiver, notify.pageUrl(fleet.listen, fleet.listen.getPort())).sendTrial();
        say(
            trouble
                .map(reason -> "  The trial message failed, since " + reason)
                .orElse("  It took the trial message"));
        delivered &= trouble.isEmpty();
      }
    }
    if (delivered) {
      say("No mistake was found.");
    }
    common.stdout().write(out.toString().getBytes(UTF_8));
    return delivered ? 0 : Main.FAILED;
  }

  /** A config file with no sources is an exporter's. */
  private DaemonPlan plan() {
    try {
      boolean reads =
          !source.paths.isEmpty()
              || !source.configured().equals(Sources.NONE)
              || (common.config().isEmpty() && !notifyTest);
      DaemonPlan plan =
          new DaemonPlan(
              reads ? follow.agent(source, kafka, ReadSettings.Mode.FOLLOW) : null,
              fleet.settings().objectives(),
              notify.receivers(),
              common.config());
      KafkaOptions.clientProperties(kafka.kafkaConfig, "--kafka-config");
      source
          .configured()
          .topics()
          .forEach(
              topic ->
                  KafkaOptions.clientProperties(
                      topic.kafkaConfig(), "the kafka-config of kafka-topic " + topic.name()));
      if (notifyTest && plan.receivers().isEmpty()) {
        throw new Failure(
            "there is no receiver to try: give --notify, or notify in the config file");
      }
      return plan.withKnownLabels(kafka.isEmbedded(), common.commandLine());
    } catch (Failure e) {
      throw new ParameterException(common.commandLine(), String.valueOf(e.getMessage()), e);
    }
  }

  /** Says what each source matches, and returns the labels of the servers in its files. */
  private List<Labels> describe(Agent agent) throws IOException, InterruptedException {
    SourceContext context =
        SourceContext.of(agent.settings(), new SimpleMeterRegistry(), Clock.SYSTEM);
    boolean anyFile = false;
    for (FileSpec spec : agent.files().sources()) {
      if (!spec.paths().isEmpty()) {
        FileSource files =
            new FileSource(new TailSettings(List.of(spec), List.of(), source.maxFiles, 0), context);
        Set<String> logs = files.sharedWith(files.claim());
        anyFile |= !logs.isEmpty();
        say(
            "Source "
                + spec.paths().stream().map(String::valueOf).collect(Collectors.joining(" "))
                + ": "
                + (logs.isEmpty() ? "no file yet" : named(logs, "file")));
      }
    }
    agent.others().scrapes().stream()
        .filter(spec -> !spec.ofLogs() && spec.pods() == null)
        .forEach(
            spec ->
                say(
                    "Source metrics: "
                        + named(
                            spec.urls().stream()
                                .map(url -> requireNonNull(url.fill(Map.of())).withoutQuery())
                                .collect(Collectors.toSet()),
                            "page")));
    agent
        .others()
        .pods()
        .forEach(
            pods ->
                say(
                    "Source "
                        + pods
                        + ": the cluster is at "
                        + Urls.withoutCredentials(pods.api().url().toString())));
    agent
        .others()
        .journals()
        .forEach(
            journal ->
                say(
                    "Source journal "
                        + String.join(" ", journal.units())
                        + ": it is read only by run and ingest"));
    agent
        .others()
        .topics()
        .forEach(
            topic ->
                say("Source kafka-topic " + topic.name() + ": it is read only by run and ingest"));
    return anyFile ? servers() : List.of();
  }

  private List<Labels> servers() throws IOException, InterruptedException {
    Set<Labels> servers = new LinkedHashSet<>();
    try (OneOffReader reading = source.readingOfMatches()) {
      reading.quiet();
      reading.read(
          event -> {
            if (event.origin() == Origin.LOG) {
              servers.add(labelsOf(event));
            }
          },
          () -> {},
          share -> {});
    }
    return List.copyOf(servers);
  }

  private static Labels labelsOf(Observation event) {
    Source from = event.source();
    Pod pod = Pod.of(from.server(), from.file());
    Labels labels =
        (pod == null ? Labels.NONE : pod.labels())
            .with("host", from.host())
            .with("server", from.server())
            .with("engine", event.engine())
            .with("model", event.model())
            .with("worker", event.worker())
            .with("version", event.body() instanceof Lifecycle start ? start.version() : null);
    for (Map.Entry<String, String> label : from.labels().entrySet()) {
      labels =
          labels
              .without(LabelText.name(label.getKey()))
              .with(LabelText.name(label.getKey()), label.getValue());
    }
    return labels;
  }

  private static String matched(List<LabelMatch> matches, List<Labels> servers) {
    if (matches.contains(LabelMatch.ANY)) {
      return "every server";
    }
    Set<String> names =
        servers.stream()
            .filter(server -> matches.stream().anyMatch(match -> match.test(server::getOrEmpty)))
            .map(server -> requireNonNull(server.get("server")))
            .collect(Collectors.toSet());
    return names.isEmpty() ? "no server in the files so far" : named(names, "server");
  }

  private static String named(Set<String> names, String noun) {
    return Words.count(names.size(), noun)
        + " ("
        + names.stream()
            .sorted(NaturalOrder.NAMES)
            .limit(MOST_NAMED)
            .collect(Collectors.joining(", "))
        + (names.size() > MOST_NAMED ? ", …)" : ")");
  }

  private void say(String line) {
    out.append(Terminal.text(line)).append('\n');
  }
}
