package tokentail.exporter.detect;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonFormat;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import tokentail.events.text.Words;

/** Judges one worker's queue and KV cache, minute by minute. */
final class LoadWatch {
  private static final long MINUTE = 60_000;
  private static final int MINUTES_KEPT = 5;
  private static final int MINUTES_TO_END = 3;
  private static final int OVERLOADED_MINUTES = 3;
  private static final int CACHE_FULL_MINUTES = 9;
  private static final double FULL = 0.95;
  private static final int MANY_PREEMPTIONS = 3;

  /** A queue that gains fewer requests than this in five minutes is only wandering. */
  private static final double LEAST_GROWTH = 10;

  @JsonFormat(shape = JsonFormat.Shape.ARRAY)
  private record Past(
      Place first, double leastQueued, double admitted, double preempted, double mostUsage) {}

  private LoadMinute minute = new LoadMinute();
  private final List<Past> past = new ArrayList<>();
  private int minutesUnmoved;
  private final Streak growing = new Streak();
  private final Streak waiting = new Streak();
  private final Streak starved = new Streak();
  private final Streak cacheFull = new Streak();

  LoadMinute minute() {
    return minute;
  }

  /** The three ways to be overloaded. */
  List<Streak> overloaded() {
    return List.of(growing, starved, waiting);
  }

  boolean isStarved() {
    return starved.finding() != null;
  }

  Streak cacheFull() {
    return cacheFull;
  }

  boolean isMinuteOver(long nowMillis) {
    // Between lines, the time is estimated, and can run a moment ahead of the next stamp. So only a
    // large step back means that the clock was set.
    Place first = minute.first;
    return first != null
        && (nowMillis / MINUTE > first.timeMillis() / MINUTE
            || nowMillis < first.timeMillis() - MINUTE);
  }

  void endMinute(Objective objective) {
    LoadMinute last = minute;
    Place first = requireNonNull(last.first);
    minute = new LoadMinute();
    if (past.size() == MINUTES_KEPT) {
      past.remove(0);
    }
    past.add(new Past(first, last.leastQueued, last.admitted, last.preempted, last.mostUsage));
    minutesUnmoved =
        last.leastQueued > 0 && last.admitted == 0 && !last.readPrompts ? minutesUnmoved + 1 : 0;
    judgeGrowth(last);
    judgeWait(last, first, objective);
    judgeSpeed(last, first, objective);
    judgeCache(last, first);
  }

  /**
   * The queue's low points are compared, since a burst that is worked off raises only its peaks.
   */
  private void judgeGrowth(LoadMinute last) {
    double from = past.get(0).leastQueued();
    double to = last.leastQueued;
    Finding open = growing.finding();
    boolean grows =
        past.size() == MINUTES_KEPT
            && from > 0
            && to >= Math.max(from + LEAST_GROWTH, 1.5 * from)
            && IntStream.range(1, past.size())
                .allMatch(i -> past.get(i).leastQueued() > past.get(i - 1).leastQueued());
    // A queue that has stopped growing is still trouble until half of it is worked off.
    if (grows || (open != null && to > open.figures().getOrDefault("queued", 0.0) / 2)) {
      growing.sign(
          past.get(0).first(),
          last.endMillis,
          1,
          onset ->
              new Finding(
                  onset,
                  "The queue has grown from %s to %s requests since %s"
                      .formatted(
                          Words.amount(from), Words.amount(to), Words.time(onset.timeMillis())),
                  Map.of("queued", to, "queued_before", from)));
    } else {
      growing.noSign(MINUTES_TO_END);
    }
  }

  /** The wait is the queue's length over the rate at which requests leave it. */
  private void judgeWait(LoadMinute last, Place first, Objective objective) {
    double perMinute = past.stream().mapToDouble(Past::admitted).average().orElseThrow();
    double seconds = 60 * (perMinute > 0 ? last.leastQueued / perMinute : minutesUnmoved);
    double limit = objective.maxQueueWait().toMillis() / 1000.0;
    if (seconds > limit) {
      waiting.sign(
          first,
          last.endMillis,
          OVERLOADED_MINUTES,
          onset ->
              new Finding(
                  onset,
                  "A queue of %s has meant a wait of about %s since %s, where the limit is %s"
                      .formatted(
                          Words.count(last.leastQueued, "request"),
                          Words.duration(seconds),
                          Words.time(onset.timeMillis()),
                          Words.duration(limit)),
                  Map.of("queued", last.leastQueued, "wait_seconds", seconds)));
    } else {
      waiting.noSign(MINUTES_TO_END);
    }
  }

  private void judgeSpeed(LoadMinute last, Place first, Objective objective) {
    double running = last.requestSeconds / last.busySeconds;
    double speed = last.generatedTokens / last.requestSeconds;
    if (last.busySeconds > 0 && running >= 2 && speed < objective.minSpeedTps()) {
      starved.sign(
          first,
          last.endMillis,
          OVERLOADED_MINUTES,
          onset ->
              new Finding(
                  onset,
                  "%s running requests have got %s tokens/s each since %s, where the least is %s"
                      .formatted(
                          Words.amount(running),
                          Words.amount(speed),
                          Words.time(onset.timeMillis()),
                          Words.amount(objective.minSpeedTps())),
                  Map.of("running", running, "speed_tps", speed)));
    } else {
      starved.noSign(MINUTES_KEPT);
    }
  }

  private void judgeCache(LoadMinute last, Place first) {
    double preempted = past.stream().mapToDouble(Past::preempted).sum();
    boolean preempts = preempted >= MANY_PREEMPTIONS && last.usage() > 0;
    double peak =
        Math.max(last.usage(), past.stream().mapToDouble(Past::mostUsage).max().orElseThrow());
    if (preempts || (last.usage() > FULL && last.mostQueued > 0)) {
      String harm =
          preempts
              ? Words.amount(preempted) + " requests preempted in 5 minutes"
              : "up to " + Words.amount(last.mostQueued) + " requests queued";
      cacheFull.sign(
          first,
          last.endMillis,
          CACHE_FULL_MINUTES,
          onset ->
              new Finding(
                  onset,
                  "The KV cache has been short of room since %s: up to %s full, with %s"
                      .formatted(Words.time(onset.timeMillis()), Words.percent(peak), harm),
                  Map.of("token_usage", peak, "queued", last.mostQueued, "preempted", preempted)));
    } else {
      cacheFull.noSign(MINUTES_TO_END);
    }
  }

  void reset() {
    minute = new LoadMinute();
    past.clear();
    minutesUnmoved = 0;
    overloaded().forEach(Streak::reset);
    cacheFull.reset();
  }
}
