package tokentail.exporter.report;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tokentail.events.EngineKind;
import tokentail.events.Lifecycle;
import tokentail.events.Notice;
import tokentail.events.Observation;
import tokentail.events.Request;
import tokentail.events.Scrape;
import tokentail.events.text.Words;
import tokentail.exporter.advice.Advisor;
import tokentail.exporter.advice.Symptoms;
import tokentail.exporter.cause.Suspect;
import tokentail.exporter.detect.Finding;
import tokentail.exporter.detect.Incident;
import tokentail.exporter.detect.IncidentChange;
import tokentail.exporter.detect.IncidentKind;
import tokentail.exporter.detect.Objective;
import tokentail.exporter.detect.Objectives;
import tokentail.exporter.detect.Place;
import tokentail.exporter.detect.ServerState;
import tokentail.exporter.fleet.ExportSettings;
import tokentail.exporter.fleet.ServerListener;
import tokentail.exporter.fleet.Tallied;
import tokentail.exporter.labels.Labels;
import tokentail.exporter.pages.IncidentRow;
import tokentail.exporter.pages.PageJson;
import tokentail.exporter.pages.Plots;
import tokentail.exporter.pages.ServerName;
import tokentail.exporter.pages.StartRow;
import tokentail.exporter.story.Column;
import tokentail.exporter.story.LoadSample;
import tokentail.exporter.story.Points;
import tokentail.exporter.story.Story;

/** All that a report keeps of one server while its history is played. */
final class ServerHistory implements ServerListener {
  /** A log that was written to this lately is still being written. */
  private static final long ALIVE_MILLIS = Duration.ofMinutes(2).toMillis();

  private Labels source;
  private final Consumer<ServerHistory> onMove;
  private final Story story;
  private final Symptoms symptoms = Symptoms.whole();
  private final UsageLedger usage;

  /** As they were last shown, for the search for causes. */
  private final List<Incident> shownIncidents = new ArrayList<>(0);

  private @Nullable Objective objective;
  private final long fromMillis;
  private final EndedIncidents episodes;
  private final Latencies latencies;
  private final LoadShape shape = new LoadShape();
  private final Capacity capacity = new Capacity();
  private final Set<String> workers = new HashSet<>(0);
  private @Nullable StateBand states;
  private long firstMillis;
  private long lastMillis;
  private @Nullable LoadSample lastReading;
  private boolean endsInBatchLine;
  private boolean logEnded;
  private boolean scraped;
  private final Set<Notice.Kind> notices = EnumSet.noneOf(Notice.Kind.class);
  private Labels labels;
  private @Nullable ServerState state;
  private int openSlowdowns;

  /**
   * What was open when the fleet forgot the server. It lasts until the server returns, if it does.
   */
  private final List<EndedIncidents.Episode> abandoned = new ArrayList<>(0);

  ServerHistory(
      Labels source,
      int points,
      long fromMillis,
      EndedIncidents.Tally tally,
      Measurements store,
      UsageLedger usage,
      Consumer<ServerHistory> onMove) {
    this.onMove = onMove;
    this.usage = usage;
    this.source = source;
    this.labels = source;
    this.story = Story.whole(points);
    this.fromMillis = fromMillis;
    this.episodes = new EndedIncidents(tally);
    this.latencies = new Latencies(store);
  }

  @Override
  public void movedTo(Labels source) {
    this.source = source;
    onMove.accept(this);
  }

  @Override
  public Story story() {
    return story;
  }

  @Override
  public Symptoms symptoms() {
    return symptoms;
  }

  @Override
  public void counted(long timeMillis, @Nullable String model, Tallied what, double amount) {
    if (timeMillis >= fromMillis) {
      usage.count(timeMillis, model, what, amount);
    }
  }

  /** The server as it is now, or null if it is stopped or nothing is known of it. */
  UsageLedger.@Nullable Replica asReplica(long nowMillis, ExportSettings settings) {
    if (state == null
        || state == ServerState.STOPPED
        || (logEnded && nowMillis > lastMillis)
        || nowMillis - Math.max(lastMillis, fromMillis) > settings.forgetAfter().toMillis()) {
      return null;
    }
    double held =
        lastReading == null
            ? 0
            : Cost.orZero(lastReading.running()) + Cost.orZero(lastReading.queued());
    return new UsageLedger.Replica(
        model(),
        state,
        held,
        objective(settings.objectives()),
        !scraped && EngineKind.of(labels.get("engine")).printsBatches());
  }

  private Objective objective(Objectives objectives) {
    if (objective == null) {
      objective = objectives.of(labels::getOrEmpty, lastMillis);
    }
    return objective;
  }

  Advisor.Patient asPatient() {
    return new Advisor.Patient(labels, symptoms.evidence(EngineKind.of(labels.get("engine"))));
  }

  /** Call it after {@link #incidents}. */
  Suspect asSuspect() {
    return new Suspect(source, model(), story.view().starts(), shownIncidents);
  }

  @Override
  public void incident(IncidentChange change, @Nullable String model, Incident incident) {
    if (incident.kind() == IncidentKind.SLOW || incident.kind() == IncidentKind.DECAY) {
      openSlowdowns += change == IncidentChange.OPENED ? 1 : -1;
    }
    Map<String, Double> figures = incident.finding().figures();
    if (change == IncidentChange.OPENED
        && incident.kind() == IncidentKind.OVERLOADED
        && figures.containsKey("speed_tps")
        && !figures.containsKey("running_before")) {
      capacity.meet(Capacity.Limit.SPEED, figures.getOrDefault("running", 0.0));
    }
    if (change == IncidentChange.ABANDONED) {
      abandoned.add(new EndedIncidents.Episode(model, incident.withoutEnd()));
    } else if (change == IncidentChange.ENDED
        && requireNonNull(incident.endMillis()) >= fromMillis) {
      episodes.add(new EndedIncidents.Episode(model, incident));
    }
  }

  /** Says that the fleet has met the server again, or for the first time. */
  void appearsAt(long millis) {
    abandoned.stream()
        .filter(episode -> millis >= fromMillis)
        .forEach(
            episode ->
                episodes.add(
                    new EndedIncidents.Episode(
                        episode.model(), episode.incident().endedAt(millis))));
    abandoned.clear();
  }

  @Override
  public void saw(Observation event, @Nullable LoadSample reading) {
    if (event.body() instanceof Lifecycle) {
      lastReading = null;
    }
    if (event.timeMillis() < fromMillis) {
      return;
    }
    if (states == null) {
      firstMillis = event.timeMillis();
      states = new StateBand(firstMillis);
      if (state != null) {
        states.sample(firstMillis, state);
      }
    }
    states.sawLine();
    logEnded = false;
    lastMillis = event.timeMillis();
    endsInBatchLine = reading != null;
    if (reading != null) {
      lastReading = reading;
      shape.add(reading);
      if (openSlowdowns == 0) {
        capacity.add(reading);
      }
      if (event.worker() != null && workers.size() < 100) {
        workers.add(event.worker());
      }
    }
    scraped |= event.body() instanceof Scrape;
    if (event.body() instanceof Request request) {
      latencies.add(request);
    } else if (event.body() instanceof Notice notice) {
      notices.add(notice.kind());
    }
  }

  @Override
  public void logEnded() {
    logEnded = true;
  }

  boolean had(Notice.Kind notice) {
    return notices.contains(notice);
  }

  @Override
  public void stateChanged(long timeMillis, Labels labels, ServerState state) {
    objective = labels.equals(this.labels) ? objective : null;
    this.labels = labels;
    this.state = state;
    if (states != null) {
      states.sample(timeMillis, state);
    }
  }

  @Nullable String model() {
    return labels.get("model");
  }

  @Nullable Long generatedTokens() {
    return whole(story.total(Column.TOKENS));
  }

  /** False if all its lines came before the range. */
  boolean isInRange() {
    return states != null;
  }

  Labels source() {
    return source;
  }

  /** Call once, at the end of the history, and before {@link #report}. */
  List<ReportedIncident> incidents(boolean joinWorkers, long idleAfterMillis, LogLines lines) {
    abandoned.forEach(episodes::add);
    List<ReportedIncident> rows = new ArrayList<>();
    for (List<EndedIncidents.Episode> group : episodes.groups()) {
      for (List<EndedIncidents.Episode> shown :
          joinWorkers ? List.of(group) : group.stream().map(List::of).toList()) {
        rows.add(incident(shown, workersOf(group), idleAfterMillis, lines));
      }
    }
    return rows;
  }

  private static long workersOf(List<EndedIncidents.Episode> group) {
    return group.stream().map(episode -> episode.incident().worker()).distinct().count();
  }

  /** The earliest of the group speaks for it, and the costs are added up. */
  private ReportedIncident incident(
      List<EndedIncidents.Episode> group,
      long troubledWorkers,
      long idleAfterMillis,
      LogLines lines) {
    EndedIncidents.Episode first =
        Collections.min(group, Comparator.comparingLong(EndedIncidents.Episode::startMillis));
    Incident last = group.get(group.size() - 1).incident();
    long openUntil = Math.max(first.startMillis(), lastMillis);
    long lengthMillis = requireNonNullElse(last.endMillis(), openUntil) - first.startMillis();
    // Other logs went on and made this one look quiet, but nothing shows that its own time passed.
    boolean unwitnessed = last.endMillis() == null && lengthMillis < idleAfterMillis;
    Incident own = first.incident();
    String summary =
        unwitnessed && last.kind() == IncidentKind.STALLED && lastReading != null
            ? ServerSummary.ending(lastReading)
            : own.finding().summary();
    long others = workersOf(group) - 1;
    String worker =
        others > 0
            ? own.worker() + " and " + Words.count((double) others, "other worker")
            : own.worker();
    Place onset = lines.withWholePath(own.finding().onset());
    Incident shown =
        new Incident(
            own.id(),
            own.kind(),
            worker,
            own.reason(),
            own.detail(),
            new Finding(onset, summary, own.finding().figures()),
            last.endMillis());
    shownIncidents.add(shown);
    Points points = story.view().points();
    List<Cost> costs =
        group.stream()
            .map(EndedIncidents.Episode::incident)
            .map(
                each ->
                    new Cost(
                        each,
                        requireNonNullElse(each.endMillis(), openUntil),
                        points,
                        workers.size(),
                        troubledWorkers))
            .toList();
    return new ReportedIncident(
        IncidentRow.of(source, shown),
        first.model(),
        whole(costs.stream().mapToDouble(Cost::requests).sum()),
        unwitnessed ? null : lengthMillis / 1000,
        unwitnessed ? null : whole(costs.stream().mapToDouble(Cost::lostTokens).sum()),
        PageJson.rounded(costs.get(0).slowdown()),
        first.startMillis() < fromMillis ? Instant.ofEpochMilli(fromMillis) : null,
        lines.numberOf(onset));
  }

  /** Null for less than one, and for what is not known. */
  private static @Nullable Long whole(double value) {
    return value >= 0.5 && Double.isFinite(value) ? Math.round(value) : null;
  }

  ReportedServer report(
      Objectives objectives,
      boolean rangeHasEnd,
      long sampleMillis,
      boolean withPlots,
      @Nullable Double shareOfModel) {
    StateBand band = requireNonNull(states);
    ServerState last = band.end(lastMillis, sampleMillis);
    // SGLang prints nothing when it empties, so its last line always shows a request.
    boolean cutShort =
        (logEnded || !rangeHasEnd)
            && Math.abs(System.currentTimeMillis() - lastMillis) > ALIVE_MILLIS
            && lastReading != null
            && last == ServerState.SERVING
            && (lastReading.workLeft()
                || (endsInBatchLine && lastReading.running() > 1 && !shape.isDrain()));
    return new ReportedServer(
        ServerName.of(source),
        labels.get("engine"),
        model(),
        Instant.ofEpochMilli(firstMillis),
        Instant.ofEpochMilli(lastMillis),
        last,
        episodes.count(),
        cutShort,
        new ServerSummary(
                story,
                shape,
                episodes.count(),
                had(Notice.Kind.LOG_SHARED) || had(Notice.Kind.LOG_GAP),
                cutShort ? lastReading : null)
            .inWords(),
        whole(story.total(Column.REQUESTS)),
        whole(story.total(Column.FAILED_REQUESTS)),
        generatedTokens(),
        shape.peakFigures(),
        StartRow.of(story.view().starts()),
        latencies.percentiles(),
        capacity.estimate(objective(objectives).minSpeedTps()),
        withPlots ? band.periods() : null,
        withPlots ? new Plots(story.view().points(), 0) : null,
        shareOfModel);
  }
}
