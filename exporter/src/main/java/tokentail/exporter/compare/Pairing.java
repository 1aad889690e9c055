package tokentail.exporter.compare;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tokentail.events.text.Words;
import tokentail.exporter.labels.LabelText;
import tokentail.exporter.results.RepeatedRuns;
import tokentail.exporter.results.Run;
import tokentail.exporter.results.RunKind;

/** Finds what is alike on two sides, and names what has no partner. */
final class Pairing {
  final List<Pair> pairs = new ArrayList<>();
  final List<String> onlyInBase = new ArrayList<>();
  final List<String> onlyInNext = new ArrayList<>();

  /** What went wrong in the new side, whatever its speed: a phrase for each. */
  final List<String> failures = new ArrayList<>();

  Pairing(Side base, Side next) {
    runs(base.runs(), next.runs());
    boolean sameServers = base.serverNames().equals(next.serverNames());
    logs(base.logs(sameServers), next.logs(sameServers));
  }

  private void runs(List<RepeatedRuns> base, List<RepeatedRuns> next) {
    List<String> ignored = ignoredTraits(askedFor(base), askedFor(next));
    Map<RunKind, List<RepeatedRuns>> candidates =
        next.stream()
            .collect(Collectors.groupingBy(repeats -> repeats.kind().asAsked().without(ignored)));
    Set<RepeatedRuns> paired = Collections.newSetFromMap(new IdentityHashMap<>());
    List<RepeatedRuns> missing = new ArrayList<>();
    for (RepeatedRuns own : base) {
      RepeatedRuns partner =
          base.size() == 1 && next.size() == 1 && Partners.hasLikeLoad(own, next.get(0))
              ? next.get(0)
              : Partners.of(
                  own, candidates.getOrDefault(own.kind().asAsked().without(ignored), List.of()));
      if (partner == null) {
        missing.add(own);
        onlyInBase.add(name(own.kind()));
      } else {
        paired.add(partner);
        pair(own, partner);
      }
    }
    List<RepeatedRuns> added = next.stream().filter(repeats -> !paired.contains(repeats)).toList();
    for (RepeatedRuns repeats : added) {
      onlyInNext.add(name(repeats.kind()));
      noteFailedRuns(List.of(), repeats);
    }
    // If the new side has as many other runs in their place, its plan has changed and nothing is
    // missing.
    if (missing.size() > added.size()) {
      failures.add(
          missing.size() == 1
              ? "the run " + name(missing.get(0).kind()) + " is missing"
              : Words.count(missing.size() - added.size(), "kind")
                  + " of run "
                  + (missing.size() - added.size() == 1 ? "is" : "are")
                  + " missing");
    }
  }

  private static Set<RunKind> askedFor(List<RepeatedRuns> side) {
    return side.stream().map(repeats -> repeats.kind().asAsked()).collect(Collectors.toSet());
  }

  private void pair(RepeatedRuns base, RepeatedRuns next) {
    noteFailedRuns(base.runs(), next);
    List<Change> changes = RunChanges.between(base.runs(), next.runs());
    if (changes.isEmpty()) {
      onlyInBase.add(name(base.kind()) + " (it has no measure in common with the other's)");
    } else {
      pairs.add(
          new Pair(
              name(base.kind().without(differing(base.kind(), next.kind()))),
              notes(base.kind(), next.kind(), base.runs().size(), next.runs().size(), changes),
              changes));
    }
  }

  private void noteFailedRuns(List<Run> base, RepeatedRuns next) {
    long failed = next.runs().stream().filter(Run::failedEntirely).count();
    if (failed > base.stream().filter(Run::failedEntirely).count()) {
      failures.add(
          "every request failed in "
              + Words.count((double) failed, "run")
              + " of "
              + name(next.kind()));
    }
  }

  /**
   * If no kind is on both sides, what is the same all through each side is taken to be what the
   * user is comparing: a tag that names the build, say. If each side holds one kind, that is
   * everything.
   */
  private static List<String> ignoredTraits(Set<RunKind> base, Set<RunKind> next) {
    if (!Collections.disjoint(base, next)) {
      return List.of();
    }
    List<String> candidates =
        base.size() == 1 && next.size() == 1 ? RunKind.TRAITS : List.of("tag", "model", "engine");
    return candidates.stream()
        .filter(
            trait ->
                Stream.of(base, next)
                    .allMatch(
                        side -> side.stream().map(kind -> kind.get(trait)).distinct().count() == 1))
        .toList();
  }

  private static List<String> differing(RunKind base, RunKind next) {
    return RunKind.TRAITS.stream()
        .filter(trait -> !Objects.equals(base.get(trait), next.get(trait)))
        .toList();
  }

  private static List<String> notes(
      RunKind base, RunKind next, int baseRuns, int nextRuns, List<Change> changes) {
    List<String> notes = new ArrayList<>();
    differing(base, next)
        .forEach(
            trait -> notes.add(differs(trait.replace('_', ' '), base.get(trait), next.get(trait))));
    long unknown = changes.stream().filter(change -> change.noise() == null).count();
    notes.add(
        "%s against %s%s."
            .formatted(
                Words.count(baseRuns, "run"),
                nextRuns,
                unknown == 0
                    ? ""
                    : ": too few to tell noise from change"
                        + (unknown < changes.size() ? " where no noise is given" : "")
                        + ", so the threshold decides"));
    return notes;
  }

  private static String differs(String what, @Nullable String base, @Nullable String next) {
    return "The %s differs: %s against %s."
        .formatted(what, requireNonNullElse(base, "none"), requireNonNullElse(next, "none"));
  }

  private static String name(RunKind kind) {
    return kind.inWords().isEmpty() ? "results" : kind.inWords();
  }

  private void logs(Map<String, List<LoggedWork>> base, Map<String, List<LoggedWork>> next) {
    boolean oneEach = base.size() == 1 && next.size() == 1;
    next.forEach(
        (name, after) -> {
          List<LoggedWork> before =
              oneEach ? base.values().iterator().next() : base.getOrDefault(name, List.of());
          if (LoggedWork.crashes(after) > LoggedWork.crashes(before)) {
            failures.add(LabelText.value(name) + " crashed");
          }
        });
    base.forEach(
        (name, before) -> {
          String partner = oneEach ? next.keySet().iterator().next() : name;
          List<LoggedWork> after = next.get(partner);
          List<LoggedWork.Difference> found =
              after == null ? List.of() : LoggedWork.compare(before, after);
          if (found.isEmpty()) {
            onlyInBase.add(
                logOf(name, before) + (after == null ? "" : " (it has no work like the other's)"));
          } else {
            next.remove(partner);
            pairs.add(ofLogs(name, partner, found));
          }
        });
    next.forEach((name, after) -> onlyInNext.add(logOf(name, after)));
  }

  private static String logOf(String name, List<LoggedWork> logs) {
    return "the log of "
        + LabelText.value(name)
        + (logs.stream().allMatch(LoggedWork::isEmpty) ? " (it shows no speed under load)" : "");
  }

  private static Pair ofLogs(String base, String next, List<LoggedWork.Difference> found) {
    List<String> notes =
        new ArrayList<>(found.stream().map(LoggedWork.Difference::note).distinct().toList());
    if (found.stream().anyMatch(each -> each.noise() == null)) {
      notes.add(
          "Where no noise is given, the logs are too short to tell it from change, so the threshold decides. Take that as a hint.");
    }
    return new Pair(
        LabelText.value(base) + (base.equals(next) ? "" : " against " + LabelText.value(next)),
        notes,
        found.stream()
            .map(
                each ->
                    new Change(
                        each.measure(), "tokens/s", false, each.base(), each.next(), each.noise()))
            .toList());
  }
}
