package tokentail.cli.config;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tokentail.exporter.labels.LabelText;
import tokentail.ingest.journal.JournalSpec;
import tokentail.ingest.parse.own.OwnFormat;
import tokentail.ingest.parse.own.SourceFormats;
import tokentail.ingest.pods.PodServer;
import tokentail.ingest.pods.PodWatch;
import tokentail.ingest.probe.Credentials;
import tokentail.ingest.probe.ProbeUrl;
import tokentail.ingest.scrape.ScrapeSpec;
import tokentail.ingest.source.SourceConfig;
import tokentail.ingest.tail.find.FileSpec;
import tokentail.ingest.tail.find.PathGlob;

/** One item of {@code sources}. */
record SourceEntry(
    @Nullable List<String> paths,
    @Nullable List<String> path,
    @Nullable List<String> exclude,
    @Nullable String probe,
    @Nullable List<String> metrics,
    @Nullable JsonNode kubernetes,
    @Nullable String bearerTokenFile,
    @Nullable String caFile,
    @Nullable JsonNode journal,
    @Nullable String kafkaTopic,
    @Nullable List<String> bootstrapServers,
    @Nullable String kafkaConfig,
    @Nullable String server,
    @Nullable String model,
    @Nullable Map<String, @Nullable String> labels,
    @Nullable String timezone,
    @Nullable String bareUnit,
    @Nullable JsonNode format,
    @Nullable String origin) {
  /**
   * For each kind of source, the key that makes a source one of it, and then the keys that only it
   * has.
   */
  private static final List<List<String>> KINDS =
      List.of(
          List.of(
              "paths",
              "path",
              "exclude",
              "probe",
              "metrics",
              "kubernetes",
              "bearer-token-file",
              "ca-file"),
          List.of("journal"),
          List.of("kafka-topic", "bootstrap-servers", "kafka-config"));

  private static final String NO_PATHS =
      "a source has no paths: give it \"paths: [FILE, FOLDER or GLOB]\", \"metrics: URL\", \"journal: UNIT\" or \"kafka-topic: NAME\"";
  private static final String POD_LOGS = "/var/log/pods/*/*/*.log";
  private static final Pattern CAPTURE = Pattern.compile("\\{([A-Za-z_]\\w*)}");

  static SourceEntry of(JsonNode source) {
    SourceEntry entry =
        Binder.bind(
            source,
            SourceEntry.class,
            " in a source",
            Map.of(
                "labels", "labels must be names with values, such as \"labels: {team: search}\""));
    List<List<String>> kinds =
        KINDS.stream()
            .filter(
                keys ->
                    source.has(keys.get(0))
                        || (keys.contains("path")
                            && Stream.of("path", "metrics", "kubernetes").anyMatch(source::has)))
            .toList();
    if (kinds.isEmpty()) {
      throw new IllegalArgumentException(NO_PATHS);
    }
    String kind = kinds.get(0).get(0);
    if (kinds.size() > 1) {
      throw new IllegalArgumentException(
          "a source has both " + kind + " and " + kinds.get(1).get(0) + ": make it two sources");
    }
    for (String key : KINDS.stream().flatMap(List::stream).toList()) {
      if (source.has(key) && !kinds.get(0).contains(key)) {
        throw new IllegalArgumentException(
            key + " does not go with " + kind + ": take it out of that source");
      }
    }
    if (kind.equals("kafka-topic") && entry.kafkaTopic == null) {
      throw new IllegalArgumentException("kafka-topic has no value: give it the name of a topic");
    }
    return entry;
  }

  /**
   * Adds a source of files, of metrics pages, or of both. Pods with neither are read from kubelet's
   * logs.
   */
  void addTo(Sources all, ZoneId zone) {
    List<String> pages = Binder.both(metrics, null);
    List<String> given = Binder.both(paths, path);
    List<PathGlob> globs =
        (given.isEmpty() && kubernetes != null && (pages.isEmpty() || probe != null)
                ? List.of(POD_LOGS)
                : given)
            .stream().map(PathGlob::new).toList();
    if (globs.isEmpty() && (pages.isEmpty() || probe != null)) {
      throw new IllegalArgumentException(
          pages.isEmpty()
              ? NO_PATHS
              : "probe needs paths: a server that has only metrics is asked anyway");
    }
    if (pages.size() > 1 && (!globs.isEmpty() || kubernetes != null || server != null)) {
      throw new IllegalArgumentException("with paths, kubernetes or server, metrics is one URL");
    }
    if (kubernetes != null && server != null) {
      throw new IllegalArgumentException(
          "server does not go with kubernetes: each pod has its own name");
    }
    globs.forEach(glob -> glob.captureNames().forEach(SourceEntry::checkLabelName));
    Captures captures =
        new Captures(
            name ->
                !globs.isEmpty()
                    && globs.stream().allMatch(glob -> glob.captureNames().contains(name)),
            "put it in every path of that source too");
    Captures inUrls =
        new Captures(
            captures.known().or(name -> kubernetes != null && name.equals(PodServer.IP)),
            captures.cure() + ", or for {pod_ip} add kubernetes");
    inUrls.check("probe", probe);
    pages.forEach(page -> inUrls.check("metrics", page));
    SourceConfig config = config(zone, captures);
    Credentials credentials =
        bearerTokenFile == null && caFile == null
            ? Credentials.NONE
            : Credentials.ofFiles(
                bearerTokenFile == null ? null : Path.of(bearerTokenFile),
                caFile == null ? null : Path.of(caFile));
    PodWatch pods = kubernetes == null ? null : KubernetesEntry.read(kubernetes, !globs.isEmpty());
    Optional.ofNullable(pods).ifPresent(all.pods()::add);
    if (!globs.isEmpty()) {
      all.files()
          .add(
              new FileSpec(
                  globs,
                  Binder.both(exclude, null).stream().map(PathGlob::new).toList(),
                  config,
                  probe == null ? null : new ProbeUrl(probe, false, credentials),
                  pods));
    }
    if (!pages.isEmpty()) {
      all.scrapes()
          .add(
              new ScrapeSpec(
                  pages.stream().map(page -> new ProbeUrl(page, true, credentials)).toList(),
                  config,
                  !globs.isEmpty(),
                  pods));
    }
  }

  JournalSpec journalSpec(ZoneId zone) {
    return JournalEntry.read(
        requireNonNull(journal),
        config(
            zone,
            new Captures(
                JournalSpec.CAPTURE::equals,
                "this source has only {" + JournalSpec.CAPTURE + "}")));
  }

  Sources.Topic topic(ZoneId zone) {
    String servers = String.join(",", Binder.both(bootstrapServers, null));
    return new Sources.Topic(
        new OptionValues.KafkaName().convert(requireNonNull(kafkaTopic)),
        servers.isEmpty() ? null : servers,
        kafkaConfig == null ? null : Path.of(kafkaConfig),
        config(zone, new Captures(name -> false, "this source captures nothing")));
  }

  /** The names that a text may have in braces, and what to say of any other. */
  private record Captures(Predicate<String> known, String cure) {
    void check(String key, @Nullable String text) {
      Matcher capture = CAPTURE.matcher(requireNonNullElse(text, ""));
      while (capture.find()) {
        if (!known.test(capture.group(1))) {
          throw new IllegalArgumentException(key + " uses " + capture.group() + ": " + cure);
        }
      }
    }
  }

  private SourceConfig config(ZoneId defaultZone, Captures captures) {
    captures.check("server", server);
    captures.check("model", model);
    Map<String, String> own = new HashMap<>();
    if (labels != null) {
      labels.forEach(
          (name, value) -> {
            checkLabelName(name);
            captures.check(name, value);
            own.put(name, requireNonNullElse(value, ""));
          });
    }
    return new SourceConfig(
        server,
        model,
        own,
        timezone == null ? defaultZone : OptionValues.zone(timezone),
        bareUnitSeconds(),
        formats(captures.known().or(own::containsKey)));
  }

  private SourceFormats formats(Predicate<String> sourceLabels) {
    if (origin != null && !origin.equals("log") && !origin.equals("result")) {
      throw new IllegalArgumentException(
          "origin is \""
              + origin
              + "\": write log for live traffic, or result for a benchmark's records");
    }
    List<OwnFormat> formats = new ArrayList<>();
    for (JsonNode item : Binder.items(format)) {
      formats.add(
          FormatEntry.read(
              item,
              requireNonNull(format).isArray() ? "format " + (formats.size() + 1) : "format",
              sourceLabels));
    }
    return new SourceFormats(formats, "log".equals(origin));
  }

  private static void checkLabelName(String name) {
    if (LabelText.isReserved(name)) {
      throw new IllegalArgumentException(
          "the label \"" + name + "\" is one of tokentail's own: choose another name");
    }
    if (!name.matches("(?!__)[A-Za-z_]\\w*")) {
      throw new IllegalArgumentException(
          "\"" + name + "\" is not a Prometheus label name: use letters, digits and '_'");
    }
  }

  private double bareUnitSeconds() {
    return switch (requireNonNullElse(bareUnit, "s")) {
      case "s", "seconds" -> 1;
      case "ms", "milliseconds" -> 0.001;
      default ->
          throw new IllegalArgumentException("bare-unit is \"" + bareUnit + "\": write s or ms");
    };
  }
}
