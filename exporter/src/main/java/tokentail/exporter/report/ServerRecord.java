package tokentail.exporter.report;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tokentail.events.Lifecycle;
import tokentail.events.Observation;
import tokentail.events.Request;
import tokentail.events.text.Words;
import tokentail.exporter.incidents.Incident;
import tokentail.exporter.incidents.IncidentKind;
import tokentail.exporter.incidents.Objectives;
import tokentail.exporter.metrics.Follower;
import tokentail.exporter.metrics.LabelText;
import tokentail.exporter.metrics.Labels;
import tokentail.exporter.metrics.ServerState;
import tokentail.exporter.metrics.ServerView;
import tokentail.exporter.pages.PageJson;
import tokentail.exporter.story.Column;
import tokentail.exporter.story.Points;
import tokentail.exporter.story.Reading;
import tokentail.exporter.story.Story;

/** All that a report keeps of one server while its history is played. */
final class ServerRecord implements Follower {
  static final String CUT_SHORT = "hung, killed or copied early";

  private Labels source;
  private final Consumer<ServerRecord> onMove;
  private final Story story;
  private final long fromMillis;
  private final Episodes episodes;
  private final Latencies latencies;
  private final LoadShape shape = new LoadShape();
  private final Capacity capacity = new Capacity();
  private final Set<String> workers = new HashSet<>(0);
  private @Nullable StateBand states;
  private long firstMillis;
  private long lastMillis;
  private @Nullable Reading lastReading;
  private @Nullable ServerView lastView;

  ServerRecord(
      Labels source,
      int points,
      long fromMillis,
      Episodes.Tally tally,
      Measurements store,
      Consumer<ServerRecord> onMove) {
    this.onMove = onMove;
    this.source = source;
    this.story = Story.whole(points);
    this.fromMillis = fromMillis;
    this.episodes = new Episodes(tally, fromMillis);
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
  public void incident(@Nullable String model, Incident incident) {
    episodes.add(model, incident);
  }

  @Override
  public void withdrawn(Incident incident) {
    episodes.withdraw(incident);
  }

  /** The fleet had forgotten the server, and knows nothing of what was open. */
  void returnsAt(long millis) {
    episodes.abandon(episode -> true, millis);
  }

  @Override
  public void saw(Observation event, @Nullable Reading reading) {
    if (event.body() instanceof Lifecycle change) {
      lastReading = null;
      if (change.state() == Lifecycle.State.STARTING && event.model() != null) {
        String model = LabelText.value(event.model());
        episodes.abandon(episode -> !model.equals(episode.model()), event.timeMillis());
      }
    }
    if (event.timeMillis() < fromMillis) {
      return;
    }
    if (states == null) {
      firstMillis = event.timeMillis();
      states = new StateBand(firstMillis);
    }
    states.sawLine();
    lastMillis = event.timeMillis();
    if (reading != null) {
      lastReading = reading;
      shape.add(reading);
      if (!episodes.isSlow()) {
        capacity.add(reading);
      }
      if (event.worker() != null && workers.size() < 100) {
        workers.add(event.worker());
      }
    }
    if (event.body() instanceof Request request) {
      latencies.add(request);
    }
  }

  /** Takes the view of the model that it ran last. */
  void sample(long timeMillis, ServerView view) {
    lastView = view;
    if (states != null && view.state() != null) {
      states.sample(timeMillis, view.state());
    }
  }

  /** False if all its lines came before the range. */
  boolean isInRange() {
    return states != null;
  }

  Labels source() {
    return source;
  }

  @Nullable String label(String name) {
    return (lastView == null ? source : lastView.labels()).get(name);
  }

  long firstMillis() {
    return firstMillis;
  }

  long lastMillis() {
    return lastMillis;
  }

  double total(Column column) {
    return story.view().points().over(column, 0, Long.MAX_VALUE);
  }

  /** Call once, before {@link #json}. */
  List<ObjectNode> incidents(boolean joinWorkers, long idleAfterMillis) {
    List<ObjectNode> rows = new ArrayList<>();
    for (List<Episodes.Episode> group : episodes.finish()) {
      for (List<Episodes.Episode> shown :
          joinWorkers ? List.of(group) : group.stream().map(List::of).toList()) {
        rows.add(incident(shown, workersOf(group), idleAfterMillis));
      }
    }
    return rows;
  }

  private static long workersOf(List<Episodes.Episode> group) {
    return group.stream().map(episode -> episode.incident().worker()).distinct().count();
  }

  /** The earliest of the group speaks for it, and the costs are added up. */
  private ObjectNode incident(
      List<Episodes.Episode> group, long troubledWorkers, long idleAfterMillis) {
    Episodes.Episode first =
        Collections.min(group, Comparator.comparingLong(Episodes.Episode::startMillis));
    Incident last = group.get(group.size() - 1).incident();
    ObjectNode json =
        PageJson.incident(PageJson.name(PageJson.object(), source), first.incident())
            .put("model", first.model());
    long joined = workersOf(group);
    if (joined > 1) {
      json.put(
          "worker",
          first.incident().worker() + " and " + Words.count((double) joined - 1, "other worker"));
    }
    json.put("end", last.endMillis() == null ? null : PageJson.time(last.endMillis()));
    long openUntil = Math.max(first.startMillis(), lastMillis);
    long lengthMillis = requireNonNullElse(last.endMillis(), openUntil) - first.startMillis();
    // Other logs went on and made this one look quiet, but nothing shows that its own time passed.
    boolean unwitnessed = last.endMillis() == null && lengthMillis < idleAfterMillis;
    if (unwitnessed && last.kind() == IncidentKind.STALLED && lastReading != null) {
      json.put("summary", "Its log ends " + inFlight(lastReading) + ": " + CUT_SHORT);
    }
    Points points = story.view().points();
    List<Cost> costs =
        group.stream()
            .map(Episodes.Episode::incident)
            .map(
                each ->
                    new Cost(
                        each,
                        requireNonNullElse(each.endMillis(), openUntil),
                        points,
                        workers.size(),
                        troubledWorkers))
            .toList();
    putWhole(json, "requests_affected", costs.stream().mapToDouble(Cost::requests).sum());
    if (!unwitnessed) {
      json.put("seconds", lengthMillis / 1000);
      putWhole(json, "lost_tokens", costs.stream().mapToDouble(Cost::lostTokens).sum());
    }
    return PageJson.withoutNulls(json);
  }

  private static String inFlight(Reading last) {
    return "with "
        + Words.count(last.running(), "request")
        + " running"
        + (last.queued() > 0 ? " and " + Words.amount(last.queued()) + " queued" : "");
  }

  private static void putWhole(ObjectNode json, String key, double value) {
    if (value >= 0.5 && Double.isFinite(value)) {
      json.put(key, Math.round(value));
    }
  }

  ObjectNode json(Objectives objectives, long sampleMillis, boolean withPlots) {
    StateBand band = requireNonNull(states);
    ServerState state = band.end(lastMillis, sampleMillis);
    boolean cutShort =
        lastReading != null && lastReading.workLeft() && state == ServerState.SERVING;
    ObjectNode json =
        PageJson.name(PageJson.object(), source)
            .put("engine", label("engine"))
            .put("model", label("model"))
            .put("first", PageJson.time(firstMillis))
            .put("last", PageJson.time(lastMillis))
            .put("state", state.toString())
            .put("incidents", episodes.count())
            .put("ends_with_work_in_flight", cutShort)
            .put("summary", summary(cutShort));
    putWhole(json, "requests", total(Column.REQUESTS));
    putWhole(json, "failed_requests", total(Column.FAILED_REQUESTS));
    putWhole(json, "generated_tokens", total(Column.TOKENS));
    shape.write(json.putObject("peak"));
    PageJson.starts(json.putArray("starts"), story.view().starts());
    if (!latencies.isEmpty()) {
      latencies.write(json.putObject("latency"));
    }
    if (!capacity.isEmpty()) {
      capacity.write(
          json.putObject("capacity"),
          objectives.of(name -> requireNonNullElse(label(name), "")).minSpeedTps());
    }
    if (withPlots) {
      band.write(json.putArray("states"));
      PageJson.plots(json.putObject("plots"), story.view().points());
    }
    return PageJson.withoutNulls(json);
  }

  private String summary(boolean cutShort) {
    List<String> parts = new ArrayList<>();
    String oneWay = shape.oneWay();
    boolean worked =
        story.view().lastBusy() != null || total(Column.REQUESTS) > 0 || total(Column.TOKENS) > 0;
    if (episodes.count() > 0) {
      parts.add(Words.count((double) episodes.count(), "incident"));
    } else if (cutShort || !worked) {
      parts.add(worked ? "no incident" : "no work logged");
    } else {
      parts.add(oneWay == null ? "healthy" : "a healthy " + oneWay);
    }
    parts.addAll(shape.peaks());
    double speed = story.view().points().over(Column.SPEED, 0, Long.MAX_VALUE);
    if (Double.isNaN(total(Column.THROUGHPUT)) && speed > 0) {
      parts.add("about " + Words.amount(speed) + " tokens/s a request");
    }
    if (total(Column.FAILED_REQUESTS) > 0) {
      parts.add(Words.count(total(Column.FAILED_REQUESTS), "failed request"));
    }
    return String.join(", ", parts)
        + (cutShort
            ? ". Its log ends " + inFlight(requireNonNull(lastReading)) + ": " + CUT_SHORT
            : "");
  }
}
