package tokentail.exporter.cause;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tokentail.events.text.Words;
import tokentail.exporter.detect.Incident;

/**
 * Puts each incident into at most one group: of a new version, or of those that began together on
 * one machine or model.
 */
public final class Grouping {
  private static final long TOGETHER_MILLIS = Duration.ofMinutes(3).toMillis();

  /**
   * A kernel's fault counts if it came so long before an onset, or so long after: an onset is the
   * last good line.
   */
  private static final long FAULT_BEFORE_MILLIS = Duration.ofMinutes(5).toMillis();

  private static final long FAULT_AFTER_MILLIS = Duration.ofMinutes(2).toMillis();

  private record Member(Suspect server, Incident incident) {
    long onset() {
      return incident.finding().onset().timeMillis();
    }
  }

  /**
   * @param all how many servers share the same
   */
  private record Candidate(
      String label, String value, long all, List<Member> members, @Nullable MachineFault fault) {}

  private final List<MachineFault> faults;
  private final Map<String, Long> onMachine;
  private final Map<String, Long> ofModel;
  private final List<IncidentGroup> groups = new ArrayList<>();

  private Grouping(List<Suspect> servers, List<MachineFault> faults) {
    this.faults = faults;
    onMachine =
        servers.stream().collect(Collectors.groupingBy(Suspect::machine, Collectors.counting()));
    ofModel =
        servers.stream()
            .map(Suspect::model)
            .filter(Objects::nonNull)
            .collect(Collectors.groupingBy(model -> model, Collectors.counting()));
  }

  public static List<IncidentGroup> of(List<Suspect> servers, List<MachineFault> faults) {
    List<Member> members =
        servers.stream()
            .flatMap(
                server -> server.incidents().stream().map(incident -> new Member(server, incident)))
            .sorted(Comparator.comparingLong(Member::onset))
            .toList();
    if (members.isEmpty()) {
      return List.of();
    }
    Grouping grouping = new Grouping(servers, faults);
    grouping.byCoincidence(grouping.byVersion(members, new Versions(servers)));
    return grouping.groups;
  }

  /** Returns the incidents that are left. A fault of the machine is the likelier cause. */
  private List<Member> byVersion(List<Member> members, Versions versions) {
    Map<Versions.Upgrade, List<Member>> after = new LinkedHashMap<>();
    List<Member> left = new ArrayList<>();
    for (Member member : members) {
      Versions.Upgrade upgrade =
          faultNear(member) == null ? versions.justBefore(member.server(), member.onset()) : null;
      (upgrade == null ? left : after.computeIfAbsent(upgrade, unused -> new ArrayList<>()))
          .add(member);
    }
    after.forEach(
        (upgrade, hit) ->
            add(
                hit,
                Map.of("model", upgrade.model(), "version", upgrade.to()),
                "%s on %s of %s. %s began %s after %s became %s"
                    .formatted(
                        kinds(hit),
                        Words.count((double) servers(hit), "server"),
                        upgrade.model(),
                        hit.size() == 1 ? "It" : "The first",
                        Words.duration(
                            Math.max(0, hit.get(0).onset() - upgrade.atMillis()) / 1000.0),
                        upgrade.from(),
                        upgrade.to())));
    return left;
  }

  /**
   * The largest groups are formed first. Of a machine and a model that explain as much, the one
   * that was hit more completely wins.
   */
  private void byCoincidence(List<Member> members) {
    List<Candidate> candidates = new ArrayList<>();
    for (List<Member> burst : bursts(members, member -> member.server().machine())) {
      String machine = burst.get(0).server().machine();
      MachineFault fault =
          burst.stream().map(this::faultNear).filter(Objects::nonNull).findFirst().orElse(null);
      candidates.add(
          new Candidate("host", machine, onMachine.getOrDefault(machine, 1L), burst, fault));
    }
    for (List<Member> burst : bursts(members, member -> member.server().model())) {
      String model = requireNonNull(burst.get(0).server().model());
      candidates.add(new Candidate("model", model, ofModel.getOrDefault(model, 1L), burst, null));
    }
    candidates.sort(
        Comparator.comparing((Candidate candidate) -> candidate.fault() == null)
            .thenComparingLong(candidate -> -servers(candidate.members()))
            .thenComparingLong(Candidate::all)
            .thenComparing(Candidate::label, Comparator.reverseOrder()));
    Set<Member> taken = Collections.newSetFromMap(new IdentityHashMap<>());
    for (Candidate candidate : candidates) {
      List<Member> hit =
          candidate.members().stream().filter(member -> !taken.contains(member)).toList();
      if (!hit.isEmpty() && isTelling(candidate, servers(hit))) {
        taken.addAll(hit);
        add(hit, Map.of(candidate.label(), candidate.value()), sentence(candidate, hit));
      }
    }
  }

  /**
   * Where all servers have one host, as files that were copied together do, sharing it says little
   * unless most were hit.
   */
  private boolean isTelling(Candidate candidate, long hit) {
    boolean onlyHost = candidate.label().equals("host") && onMachine.size() == 1;
    return candidate.fault() != null || (hit > 1 && (!onlyHost || 2 * hit > candidate.all()));
  }

  private static List<List<Member>> bursts(
      List<Member> members, Function<Member, @Nullable String> key) {
    Map<String, List<Member>> latest = new HashMap<>();
    List<List<Member>> bursts = new ArrayList<>();
    for (Member member : members) {
      String shared = key.apply(member);
      if (shared != null) {
        List<Member> burst = latest.get(shared);
        if (burst == null || member.onset() - burst.get(0).onset() > TOGETHER_MILLIS) {
          burst = new ArrayList<>();
          latest.put(shared, burst);
          bursts.add(burst);
        }
        burst.add(member);
      }
    }
    return bursts;
  }

  private @Nullable MachineFault faultNear(Member member) {
    return faults.stream()
        .filter(
            fault ->
                fault.machine().equals(member.server().machine())
                    && fault.timeMillis() >= member.onset() - FAULT_BEFORE_MILLIS
                    && fault.timeMillis() <= member.onset() + FAULT_AFTER_MILLIS)
        .min(
            Comparator.comparing(MachineFault::isAftermath)
                .thenComparingLong(MachineFault::timeMillis))
        .orElse(null);
  }

  private static String sentence(Candidate candidate, List<Member> hit) {
    long count = servers(hit);
    String which =
        count < candidate.all()
            ? count + " of the " + candidate.all() + " servers"
            : count == 1 ? "the server" : count == 2 ? "both servers" : "all " + count + " servers";
    MachineFault fault = candidate.fault();
    return "%s %s %s at about %s: %s"
            .formatted(
                Character.toUpperCase(which.charAt(0)) + which.substring(1),
                candidate.label().equals("host") ? "on" : "of",
                candidate.value(),
                Words.time(hit.get(0).onset()),
                kinds(hit))
        + (fault == null
            ? ""
            : ". At %s, that machine's kernel logged %s"
                .formatted(Words.time(fault.timeMillis()), fault.inWords()));
  }

  private void add(List<Member> members, Map<String, String> shared, String summary) {
    groups.add(
        new IncidentGroup(
            members.stream()
                .map(member -> member.incident().idOn(member.server().source()))
                .toList(),
            new TreeMap<>(shared),
            summary));
  }

  private static long servers(List<Member> members) {
    return members.stream().map(member -> member.server().source()).distinct().count();
  }

  /** Such as "1 crashed, 2 slow". */
  private static String kinds(List<Member> members) {
    return members.stream()
        .collect(
            Collectors.groupingBy(
                member -> member.incident().kind(), TreeMap::new, Collectors.counting()))
        .entrySet()
        .stream()
        .map(kind -> kind.getValue() + " " + kind.getKey().inWords())
        .collect(Collectors.joining(", "));
  }
}
