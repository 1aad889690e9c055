package tokentail.exporter.fleet;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import tokentail.events.Event;
import tokentail.events.Handover;
import tokentail.events.Heartbeat;
import tokentail.events.Observation;
import tokentail.events.Origin;
import tokentail.events.Source;
import tokentail.exporter.cause.MachineFault;
import tokentail.exporter.detect.Criteria;
import tokentail.exporter.detect.Moment;
import tokentail.exporter.detect.Objectives;
import tokentail.exporter.detect.Peers;
import tokentail.exporter.labels.LabelText;
import tokentail.exporter.labels.Labels;

/**
 * The state machine behind every {@code llm_} series: events go in, views come out, and time is
 * whatever its clock says. Not thread-safe, though {@link #save} only reads, and so does {@link
 * #view}. Live, time passes for the detectors with each heartbeat; in a replay, with each {@link
 * #review}.
 */
public final class Fleet implements AutoCloseable {

  private final long forgetAfterMillis;
  private final FleetClock clock;
  private final Limits limits;
  private final Criteria criteria;
  private final Map<String, Host> hosts = new LinkedHashMap<>();
  private final ServerIndex index = new ServerIndex();
  private Function<Labels, ServerListener> listeners = server -> ServerListener.NONE;
  private int serverCount;

  /**
   * An empty fleet, which counts against the limits until it is closed. The parts of one fleet
   * share limits and peers.
   */
  public Fleet(ExportSettings settings, FleetClock clock, Limits limits, Peers peers) {
    criteria = new Criteria(settings.idleAfter().toMillis(), settings.objectives(), peers);
    this.forgetAfterMillis = settings.forgetAfter().toMillis();
    this.clock = clock;
    this.limits = limits;
    limits.add(this);
  }

  /**
   * Gives each server that appears or is restored from now on the listener for its {@link
   * ServerView#source}.
   */
  public void listen(Function<Labels, ServerListener> listeners) {
    this.listeners = listeners;
  }

  /** Each server takes them up with its next event or review. */
  public void judgeBy(Objectives objectives) {
    criteria.setObjectives(objectives);
  }

  public void apply(Event event) {
    if (event instanceof Observation seen ? seen.backfill() && clock.isLive() : !clock.isLive()) {
      return;
    }
    MachineFault fault = event instanceof Observation seen ? MachineFault.of(seen) : null;
    if (fault != null) {
      Optional.ofNullable(host(event)).ifPresent(host -> host.add(fault));
      return;
    }
    if (event instanceof Observation seen && !(seen.body() instanceof Handover)) {
      TrackedServer server = server(seen);
      if (server != null) {
        Moment moment = new Moment(clock.timeOf(seen), clock.timeOn(server), clock.ownMillis());
        server.apply(seen, moment, clock.isLive(), limits);
      }
      return;
    }
    Host host = host(event);
    if (host != null && event instanceof Heartbeat beat) {
      host.heartbeat(beat, clock.ownMillis());
      host.forEachServer(server -> server.review(now(server)));
    } else if (host != null
        && event instanceof Observation seen
        && seen.body() instanceof Handover handover) {
      host.heard(clock.ownMillis());
      handOver(LabelText.value(handover.previousHost()), host, seen.source());
    }
  }

  /** Says that an event, which has just been applied, is the last that is known of its server. */
  public void endsWith(Observation last) {
    TrackedServer server = server(last);
    if (server != null) {
      server.endsAt(new Moment(last.timeMillis(), last.timeMillis(), clock.ownMillis()));
    }
  }

  /** Lets time pass for every server. */
  public void review() {
    forEachServer(server -> server.review(now(server)));
  }

  private Moment now(TrackedServer server) {
    long through = Math.min(clock.timeOn(server), server.endMillis());
    return new Moment(through, through, clock.ownMillis());
  }

  /** Moves the servers of a source topic's partition, with all that is known of them. */
  private void handOver(String previousHost, Host to, Source partition) {
    Host from = hosts.get(previousHost);
    if (from == null || from.equals(to)) {
      return;
    }
    String file = LabelText.value(partition.file());
    for (List<TrackedServer> namesakes : from.servers().values()) {
      remove(namesakes, server -> server.file().equals(file))
          .forEach(server -> adopt(server, to, LabelText.value(partition.host())));
    }
  }

  /** A replay goes by stamps, so there the new host's first lines can come before the handover. */
  private void adopt(TrackedServer server, Host host, String hostName) {
    TrackedServer known = host.find(server.name(), server.labels());
    if (known != null) {
      known.learnFrom(server);
      server.abandon();
      return;
    }
    server.movedTo(
        placement(host, hostName, server.name(), server.labels(), source -> server.listener()),
        clock.ownMillis());
    host.add(server);
    serverCount++;
  }

  private Placement placement(
      Host host,
      String hostName,
      String name,
      Labels own,
      Function<Labels, ServerListener> listener) {
    Labels source = Labels.of("host", hostName).with("server", name).with(own);
    return new Placement(host, name, source, criteria, listener.apply(source));
  }

  private @Nullable Host host(Event event) {
    String name = limits.text(event.host(), event);
    Host host = hosts.get(name);
    if (host == null && limits.admits(fleet -> fleet.hosts.size(), event)) {
      host = new Host();
      hosts.put(name, host);
    }
    return host;
  }

  private @Nullable TrackedServer server(Observation event) {
    TrackedServer server = index.find(event.source());
    Host host;
    if (server != null && !isForgotten(server)) {
      host = server.host();
    } else {
      long exceeded = limits.timesExceeded();
      host = host(event);
      server = host == null ? null : resolve(host, event);
      // A source that goes past a limit is looked up for each event, so that each is counted.
      if (server != null) {
        index.put(limits.timesExceeded() == exceeded ? event.source() : null, server);
      }
    }
    if (host != null && event.origin() == Origin.LOG) {
      host.heard(clock.ownMillis());
    }
    return server;
  }

  private @Nullable TrackedServer resolve(Host host, Observation event) {
    String name = limits.text(event.source().server(), event);
    String file = limits.text(event.source().file(), event);
    Labels labels = limits.sourceLabels(event);
    TrackedServer server = host.find(name, labels);
    if (server == null || isForgotten(server)) {
      // A file whose labels were changed leaves no second server behind.
      forget(
          host.servers().getOrDefault(name, List.of()),
          old -> isForgotten(old) || (old.file().equals(file) && !isOnAnotherNode(old, labels)));
      if (!limits.admits(Fleet::serverCount, event)) {
        return null;
      }
      server =
          TrackedServer.of(
              labels, placement(host, LabelText.value(event.host()), name, labels, listeners));
      host.add(server);
      serverCount++;
    }
    server.readsFrom(file);
    return server;
  }

  /** One file of shipped lines can hold a server of the same name from each machine. */
  private static boolean isOnAnotherNode(TrackedServer server, Labels labels) {
    String node = server.labels().get(Source.NODE);
    return node != null && !node.equals(labels.get(Source.NODE));
  }

  private boolean isForgotten(TrackedServer server) {
    return server.isForgotten(clock.timeOn(server), clock.ownMillis(), forgetAfterMillis);
  }

  private void forget(List<TrackedServer> namesakes, Predicate<TrackedServer> unwanted) {
    remove(namesakes, unwanted).forEach(TrackedServer::abandon);
  }

  /** Returns those that it has taken out. */
  private List<TrackedServer> remove(
      List<TrackedServer> namesakes, Predicate<TrackedServer> unwanted) {
    List<TrackedServer> removed = new ArrayList<>(0);
    for (TrackedServer server : namesakes) {
      if (unwanted.test(server)) {
        removed.add(server);
        server.leaveLearntWithItsHost();
        index.remove(server);
      }
    }
    if (!removed.isEmpty()) {
      namesakes.removeAll(new HashSet<>(removed));
      serverCount -= removed.size();
    }
    return removed;
  }

  /** Frees what is forgotten. Views leave it out whether or not this has run. */
  public void sweep() {
    criteria.peers().sweep(clock.ownMillis());
    limits.recount();
    for (Host host : hosts.values()) {
      host.servers().values().forEach(namesakes -> forget(namesakes, this::isForgotten));
      host.servers().values().removeIf(List::isEmpty);
    }
    hosts
        .entrySet()
        .removeIf(
            host ->
                !host.getValue().keepsAnythingSince(clock.ownMillis() - forgetAfterMillis)
                    && host.getValue().servers().isEmpty()
                    && agent(host.getKey(), host.getValue()) == null);
  }

  /** Drops the hosts whose agents are no longer heard here because they now write elsewhere. */
  public void dropMovedHosts(Predicate<String> moved) {
    for (String name : List.copyOf(hosts.keySet())) {
      Host host = requireNonNull(hosts.get(name));
      if (host.hasLostItsAgent(clock.ownMillis()) && moved.test(name)) {
        host.servers().values().forEach(namesakes -> forget(namesakes, server -> true));
        hosts.remove(name);
        limits.recount();
      }
    }
  }

  /** Keeps sources for so much longer, to make up for a time in which nothing was running. */
  public void postponeForgetting(long millis) {
    forEachServer(server -> server.postponeForgetting(millis));
  }

  /** Moves what was noted on the exporter's own clock along with a step of that clock. */
  public void ownClockStepped(long millis) {
    hosts.values().forEach(host -> host.ownClockStepped(millis));
    forEachServer(server -> server.ownClockStepped(millis));
  }

  /** Sets every counter and histogram to zero, empties the stories, and keeps states and gauges. */
  public void resetCounters() {
    forEachServer(TrackedServer::resetCounters);
  }

  public int serverCount() {
    return serverCount;
  }

  public FleetView view() {
    List<ServerView> servers = new ArrayList<>(serverCount);
    List<AgentView> agents = new ArrayList<>();
    hosts.forEach(
        (hostName, host) -> {
          addViews(host, servers);
          AgentView agent = agent(hostName, host);
          if (agent != null) {
            agents.add(agent);
          }
        });
    return new FleetView(
        List.copyOf(servers),
        List.copyOf(agents),
        hosts.values().stream().flatMap(host -> host.faults().stream()).toList());
  }

  private void addViews(Host host, List<ServerView> views) {
    boolean watched = !clock.isLive() || host.isWatched(clock.ownMillis());
    host.forEachServer(
        server -> {
          if (!isForgotten(server)) {
            views.addAll(server.views(watched, clock.isLive(), now(server)));
          }
        });
  }

  /** Says that no more events will come, so that each open incident is abandoned. */
  public void abandon() {
    forEachServer(TrackedServer::abandon);
  }

  private @Nullable AgentView agent(String name, Host host) {
    return host.agent(name, clock.ownMillis(), forgetAfterMillis);
  }

  /**
   * Writes the whole state as JSON for {@link #restore}, and closes the stream. The JSON of a large
   * fleet is about 100 MB.
   */
  public void save(OutputStream json) throws IOException {
    FleetCodec.CURRENT.write(hosts, json);
  }

  /** The version of the format that {@link #save} writes. */
  public static int stateVersion() {
    return FleetCodec.CURRENT.version();
  }

  /**
   * Takes over a state of this or any earlier {@link #stateVersion}. If that cannot be read,
   * nothing changes.
   */
  public void restore(InputStream saved, int version) throws IOException {
    Map<String, Host> restored = FleetCodec.CURRENT.read(saved, version);
    restored.forEach(
        (hostName, host) ->
            host.servers()
                .forEach(
                    (name, namesakes) ->
                        namesakes.forEach(
                            server ->
                                server.place(
                                    placement(host, hostName, name, server.labels(), listeners)))));
    forEachServer(index::remove);
    hosts.putAll(restored);
    serverCount = 0;
    forEachServer(server -> serverCount++);
    limits.recount();
  }

  void addTo(Usage usage) {
    forEachServer(server -> server.addTo(usage));
  }

  private void forEachServer(Consumer<TrackedServer> action) {
    hosts.values().forEach(host -> host.forEachServer(action));
  }

  @Override
  public void close() {
    limits.remove(this);
  }
}
