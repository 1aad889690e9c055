package tokentail.exporter.metrics;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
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
import tokentail.exporter.ExportSettings;
import tokentail.exporter.incidents.Moment;
import tokentail.exporter.incidents.Objectives;
import tokentail.exporter.incidents.Peers;

/**
 * The state machine behind every {@code llm_} series: events go in, views come out, and time is
 * whatever its clock says. Not thread-safe, though {@link #save} only reads, and so does a live
 * fleet's {@link #view}. Live, time passes for the detectors with each heartbeat; in a replay, with
 * each view.
 */
public final class Fleet implements AutoCloseable {
  private final long idleAfterMillis;
  private final long forgetAfterMillis;
  private final FleetClock clock;
  private final Limits limits;
  private final Objectives objectives;
  private final Peers peers;
  private final Map<String, Host> hosts = new LinkedHashMap<>();
  private Function<Labels, @Nullable Follower> followers = server -> null;
  private int serverCount;

  /**
   * An empty fleet, which counts against the limits until it is closed. The parts of one fleet
   * share limits and peers.
   */
  public Fleet(ExportSettings settings, FleetClock clock, Limits limits, Peers peers) {
    this.objectives = settings.objectives();
    this.peers = peers;
    this.idleAfterMillis = settings.idleAfter().toMillis();
    this.forgetAfterMillis = settings.forgetAfter().toMillis();
    this.clock = clock;
    this.limits = limits;
    limits.add(this);
  }

  /** Gives each server that appears from now on the follower for its {@link ServerView#source}. */
  public void follow(Function<Labels, @Nullable Follower> followers) {
    this.followers = followers;
  }

  public void apply(Event event) {
    boolean ignored =
        event instanceof Observation seen ? seen.backfill() && clock.isLive() : !clock.isLive();
    Host host = ignored ? null : host(event);
    if (host == null) {
      return;
    }
    if (event instanceof Heartbeat beat) {
      host.heartbeat(beat, clock.ownMillis());

      review(LabelText.value(beat.host()), host);
    } else if (event instanceof Observation seen && seen.body() instanceof Handover handover) {
      host.heard(clock.ownMillis());
      handOver(LabelText.value(handover.previousHost()), host, seen.source());
    } else if (event instanceof Observation seen) {
      if (seen.origin() == Origin.LOG) {
        host.heard(clock.ownMillis());
      }
      Server server = server(host, seen);
      if (server != null) {
        String serverName = LabelText.value(seen.source().server());
        Labels name = name(LabelText.value(seen.host()), serverName);
        long through = clock.timeOn(host, server, serverName);
        server.apply(seen, host, judging(name, clock.timeOf(seen), through), limits);
      }
    }
  }

  /** Moves the servers of a source topic's partition, with all that is known of them. */
  private void handOver(String previousHost, Host to, Source partition) {
    Host from = hosts.get(previousHost);
    if (from == null || from.equals(to)) {
      return;
    }
    String file = LabelText.value(partition.file());
    from.servers()
        .forEach(
            (name, servers) -> {
              List<Server> leaving =
                  servers.stream().filter(server -> server.file().equals(file)).toList();
              remove(from, name, servers, leaving::contains);
              leaving.forEach(server -> adopt(server, to, LabelText.value(partition.host()), name));
            });
  }

  /** A replay goes by stamps, so there the new host's first lines can come before the handover. */
  private void adopt(Server server, Host host, String hostName, String name) {
    List<Server> namesakes = host.servers().computeIfAbsent(name, unused -> new ArrayList<>(1));
    Server known = host.among(namesakes, name, server.labels());
    if (known != null) {
      known.learnFrom(server);
      return;
    }
    server.movedTo(name(hostName, name).with(server.labels()), clock.ownMillis());
    namesakes.add(server);
    serverCount++;
  }

  private void review(String hostName, Host host) {
    host.servers()
        .forEach(
            (name, servers) -> {
              for (Server server : servers) {
                long through = clock.timeOn(host, server, name);
                server.review(judging(name(hostName, name), through, through));
              }
            });
  }

  private Judging judging(Labels name, long readAtMillis, long throughMillis) {
    Moment moment = new Moment(readAtMillis, throughMillis, clock.ownMillis());
    return new Judging(name, clock.isLive(), moment, idleAfterMillis, objectives, peers);
  }

  private static Labels name(String host, String server) {
    return Labels.of("host", host).with("server", server);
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

  private @Nullable Server server(Host host, Observation event) {
    String name = limits.text(event.source().server(), event);
    Labels labels = limits.sourceLabels(event);
    List<Server> namesakes = host.servers().get(name);
    if (namesakes != null) {
      Server known = host.among(namesakes, name, labels);
      if (known != null && !isForgotten(host, name, known)) {
        return known;
      }
      // A file whose labels were changed leaves no second server behind.
      String file = LabelText.value(event.source().file());
      remove(
          host,
          name,
          namesakes,
          old ->
              isForgotten(host, name, old)
                  || (old.file().equals(file) && !isOnAnotherNode(old, labels)));
    }
    if (!limits.admits(Fleet::serverCount, event)) {
      return null;
    }
    Server server =
        Server.withLabels(
            labels, followers.apply(name(LabelText.value(event.host()), name).with(labels)));
    host.servers().computeIfAbsent(name, unused -> new ArrayList<>(1)).add(server);
    serverCount++;
    return server;
  }

  /** One file of shipped lines can hold a server of the same name from each machine. */
  private static boolean isOnAnotherNode(Server server, Labels labels) {
    String node = server.labels().get(Source.NODE);
    return node != null && !node.equals(labels.get(Source.NODE));
  }

  private boolean isForgotten(Host host, String name, Server server) {
    return server.isForgotten(
        clock.timeOn(host, server, name), clock.ownMillis(), forgetAfterMillis);
  }

  private void remove(Host host, String name, List<Server> servers, Predicate<Server> unwanted) {
    servers.stream().filter(unwanted).forEach(server -> server.leaveLearntWith(host, name));
    serverCount -= servers.size();
    if (servers.removeIf(unwanted)) {
      host.lostAServer();
    }
    serverCount += servers.size();
  }

  /** Frees what is forgotten. Views leave it out whether or not this has run. */
  public void sweep() {
    peers.sweep(clock.ownMillis());
    limits.recount();
    for (Host host : hosts.values()) {
      host.servers()
          .forEach(
              (name, servers) -> remove(host, name, servers, old -> isForgotten(host, name, old)));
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
    if (hosts
        .entrySet()
        .removeIf(
            host ->
                host.getValue().hasLostItsAgent(clock.ownMillis()) && moved.test(host.getKey()))) {
      recount();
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
    forEachServer(Server::resetCounters);
  }

  public int serverCount() {
    return serverCount;
  }

  public FleetView view() {
    List<ServerView> servers = new ArrayList<>(serverCount);
    List<AgentView> agents = new ArrayList<>();
    hosts.forEach(
        (hostName, host) -> {
          if (!clock.isLive()) {
            review(hostName, host);
          }
          addViews(hostName, host, servers);
          AgentView agent = agent(hostName, host);
          if (agent != null) {
            agents.add(agent);
          }
        });
    return new FleetView(List.copyOf(servers), List.copyOf(agents));
  }

  private void addViews(String hostName, Host host, List<ServerView> views) {
    boolean watched = !clock.isLive() || host.isWatched(clock.ownMillis());
    for (Map.Entry<String, List<Server>> named : host.servers().entrySet()) {
      for (Server server : named.getValue()) {
        if (!isForgotten(host, named.getKey(), server)) {
          long now = clock.timeOn(host, server, named.getKey());
          views.addAll(server.views(watched, judging(name(hostName, named.getKey()), now, now)));
        }
      }
    }
  }

  private @Nullable AgentView agent(String name, Host host) {
    return host.agent(name, clock.ownMillis(), forgetAfterMillis);
  }

  /** The whole state, as JSON for {@link #restore}. */
  public byte[] save() {
    ByteArrayOutputStream json = new ByteArrayOutputStream();
    try {
      save(json);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return json.toByteArray();
  }

  /** The same into a stream, which it closes. The JSON of a large fleet is about 100 MB. */
  public void save(OutputStream json) throws IOException {
    FleetCodec.CURRENT.write(hosts, json);
  }

  /** The version of the format that {@link #save} writes. */
  public static int stateVersion() {
    return FleetCodec.CURRENT.version();
  }

  /** Takes over a state that this release saved. If that cannot be read, nothing changes. */
  public void restore(byte[] saved) throws IOException {
    restore(new ByteArrayInputStream(saved), stateVersion());
  }

  /** The same for a state of this or any earlier {@link #stateVersion}. */
  public void restore(InputStream saved, int version) throws IOException {
    hosts.putAll(FleetCodec.CURRENT.read(saved, version));
    recount();
  }

  private void recount() {
    serverCount = 0;
    forEachServer(server -> serverCount++);
    limits.recount();
  }

  void addTo(Usage usage) {
    forEachServer(server -> server.models().addTo(usage));
  }

  private void forEachServer(Consumer<Server> action) {
    hosts.values().forEach(host -> host.servers().values().forEach(list -> list.forEach(action)));
  }

  @Override
  public void close() {
    limits.remove(this);
  }
}
