package tokentail.ingest.scrape;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import tokentail.ingest.probe.Asker;
import tokentail.ingest.probe.ProbeAnswer;
import tokentail.ingest.probe.ProbeTarget;

/** Decides when one server is asked, and holds the question that is under way. */
final class ScrapeSchedule {
  static final long EVERY_MILLIS = 5_000;

  /** An idle llama.cpp with no log is scraped ever more rarely, so that it can fall asleep. */
  private static final long LONGEST_REST_MILLIS = 60_000;

  /** The same for one that has been seen to sleep, whose wait may be long. */
  private static final long LONGEST_REST_OF_A_SLEEPER_MILLIS = 3_600_000;

  final ScrapedServer server;
  private long dueMillis;
  private @Nullable CompletableFuture<PageReply> pending;
  private volatile long arrivedNanos;
  private boolean askedForThePage;
  private boolean pageIsDue;
  private boolean slow;
  private boolean wasAsleep;
  private boolean sleeper;
  private long busyMillis;
  private @Nullable Long logEventsAtLastPage;

  /** When it last answered or failed, or 0. */
  private long settledMillis;

  ScrapeSchedule(ScrapedServer server, long dueMillis) {
    this.server = server;
    this.dueMillis = dueMillis;
    busyMillis = dueMillis;
  }

  long dueMillis() {
    return dueMillis;
  }

  long settledMillis() {
    return settledMillis;
  }

  /**
   * Takes in a reply if one has come, and asks if it is time. Servers that were slow get only half
   * of the calls, so that they delay no other.
   */
  void step(Asker asker, int mostCalls, long now) {
    if (pending != null && pending.isDone()) {
      take(pending.join(), now);
      pending = null;
    }
    if (pending == null
        && (now >= dueMillis || pageIsDue)
        && asker.room() > (slow ? mostCalls / 2 : 0)) {
      ProbeTarget address = server.target().address();
      boolean page = pageIsDue || !server.maySleep();
      dueMillis =
          pageIsDue ? dueMillis : Math.max(dueMillis + EVERY_MILLIS, now + EVERY_MILLIS / 2);
      askedForThePage = page;
      logEventsAtLastPage = page ? server.target().logEvents() : logEventsAtLastPage;
      pageIsDue = false;
      pending =
          asker.ask(
              () -> {
                PageReply reply = page ? PageReply.fetch(address) : PageReply.askIfAsleep(address);
                arrivedNanos = System.nanoTime();
                return reply;
              },
              PageReply.failed(ProbeAnswer.Kind.BROKEN));
    }
  }

  private void take(PageReply reply, long now) {
    settledMillis = now;
    slow = reply.kind() != ProbeAnswer.Kind.HTTP && reply.kind() != ProbeAnswer.Kind.REFUSED;
    if (askedForThePage || reply.status() == 0) {
      // A rate is only as exact as the times of its two pages.
      server.take(
          reply,
          now
              - (reply.page() == null
                  ? 0
                  : TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - arrivedNanos)));
      busyMillis = server.maySleep() ? busyMillis : now;
      return;
    }
    server.rests(reply.asleep(), now);
    sleeper |= reply.asleep();
    pageIsDue = !reply.asleep() && (wasAsleep || reply.status() != 200 || mayHaveWorked(now));
    busyMillis = wasAsleep ? now : busyMillis;
    wasAsleep = reply.asleep();
  }

  private boolean mayHaveWorked(long now) {
    // Not the log's size, since each scrape makes llama.cpp write that its slots are idle.
    Long events = server.target().logEvents();
    return events != null
        ? !events.equals(logEventsAtLastPage)
        : now - server.readMillis()
            >= Math.min(
                (now - busyMillis) / 2,
                sleeper ? LONGEST_REST_OF_A_SLEEPER_MILLIS : LONGEST_REST_MILLIS);
  }
}
