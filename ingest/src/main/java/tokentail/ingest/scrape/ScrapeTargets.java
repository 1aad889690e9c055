package tokentail.ingest.scrape;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tokentail.events.Source;
import tokentail.ingest.parse.ParserSettings;
import tokentail.ingest.pods.PodServer;
import tokentail.ingest.probe.ProbeTarget;
import tokentail.ingest.probe.ProbeUrl;
import tokentail.ingest.source.SourceContext;
import tokentail.ingest.tail.OpenLog;

/** Works out whom to ask, from the addresses, the logs and the pods of the sources. */
record ScrapeTargets(List<ScrapeSpec> specs, Supplier<List<OpenLog>> logs, SourceContext context) {
  private static final Pattern MODEL_IN_QUERY = Pattern.compile("[?&]model=([^&]+)");

  /** By key. A server that several sources lead to is the first one's. */
  Map<String, ScrapeTarget> now() {
    List<OpenLog> open = logs.get();
    // A restarted container has a log for each run, and only the last is written.
    Map<String, OpenLog> byServer =
        open.stream()
            .collect(
                Collectors.toMap(
                    OpenLog::server,
                    log -> log,
                    BinaryOperator.maxBy(Comparator.comparingLong(OpenLog::modifiedMillis))));
    List<ScrapeTarget> targets = new ArrayList<>();
    for (ScrapeSpec spec : specs) {
      for (ProbeUrl url : spec.urls()) {
        if (spec.ofLogs()) {
          ofLogs(spec, url, byServer.values(), targets);
        } else if (spec.pods() != null) {
          spec.pods().servers().values().stream()
              .filter(pod -> !pod.ending())
              .forEach(
                  pod ->
                      Optional.ofNullable(url.fill(Map.of(PodServer.IP, pod.ip())))
                          .ifPresent(
                              address ->
                                  targets.add(target(spec, address, pod.name(), pod, byServer))));
        } else {
          ProbeTarget address = requireNonNull(url.fill(Map.of()));
          targets.add(target(spec, address, nameOf(address), null, byServer));
        }
      }
    }
    return targets.stream()
        .collect(
            Collectors.toMap(
                ScrapeTarget::key, target -> target, (first, again) -> first, LinkedHashMap::new));
  }

  /**
   * When several logs lead to one address, whatever listens there is the server that wrote last.
   */
  @SuppressWarnings("ReferenceEquality") // Two sources may say the same of different files.
  private void ofLogs(
      ScrapeSpec spec, ProbeUrl url, Collection<OpenLog> open, List<ScrapeTarget> targets) {
    Set<ProbeTarget> taken = new HashSet<>();
    for (OpenLog log :
        open.stream()
            .filter(each -> each.found().spec().config() == spec.config() && each.caughtUp())
            .sorted(Comparator.comparingLong(OpenLog::modifiedMillis).reversed())
            .toList()) {
      ProbeTarget address = url.fill(log.found().addressParts());
      PodServer pod = log.found().spec().podOf(log.found().via()).orElse(null);
      if (address == null && spec.pods() == null) {
        context
            .report()
            .leftOut(
                log.found().live()
                    + ": its metrics are not read, since its path gives no valid host or port");
      } else if (address != null && (pod == null || !pod.ending()) && taken.add(address)) {
        targets.add(withLog(log, address, pod));
      }
    }
  }

  /** A server that has the name of a log is that log's. */
  private ScrapeTarget target(
      ScrapeSpec spec,
      ProbeTarget address,
      String defaultName,
      @Nullable PodServer pod,
      Map<String, OpenLog> logs) {
    String name = requireNonNullElse(spec.config().server(), defaultName);
    OpenLog log = logs.get(name);
    if (log != null) {
      return withLog(log, address, pod);
    }
    Map<String, String> labels = new HashMap<>(spec.config().labels());
    if (pod != null && !pod.node().isEmpty()) {
      labels.putIfAbsent(Source.NODE, pod.node());
    }
    return new ScrapeTarget(
        new Source(context.host(), name, address.withoutQuery(), labels),
        spec.config().model(),
        address,
        null,
        pod);
  }

  private ScrapeTarget withLog(OpenLog log, ProbeTarget address, @Nullable PodServer pod) {
    ParserSettings settings = log.found().parserSettings(context.host(), log.server());
    return new ScrapeTarget(
        new Source(context.host(), log.server(), log.found().live().toString(), settings.labels()),
        settings.model(),
        address,
        log.events(),
        pod);
  }

  /**
   * Such as {@code gpu7:8000}. A path or a model is added, where a proxy or a router has several
   * servers at one port.
   */
  private static String nameOf(ProbeTarget address) {
    Matcher model = MODEL_IN_QUERY.matcher(address.prefix());
    return address.host()
        + ":"
        + address.port()
        + address.prefix().split("\\?", 2)[0].replaceFirst("(/prometheus)?/metrics/?$", "")
        + (model.find() ? "/" + model.group(1) : "");
  }
}
