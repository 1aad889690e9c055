package tokentail.ingest.parse.text;

import static tokentail.ingest.parse.text.Dates.DAY;
import static tokentail.ingest.parse.text.Dates.NONE;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.LocalDate;
import java.time.ZoneId;

/** The time of the line being read: the best of the stamps that it carries, or an estimate. */
public final class LineTime {
  /** Where a stamp came from, least trusted first. */
  public enum Trust {
    UNKNOWN,
    /** It lacks the year or the whole date. */
    PARTIAL,
    /** It stands before the line, and names no zone. */
    LOCAL_WRAPPER,
    EPOCH_FIELD,
    LINE,
    TIMESTAMP_FIELD,
    /** A shipper's. A container runtime's stamp within the line is closer to the writer. */
    ENVELOPE,
    WRAPPER
  }

  private final Dates dates;
  private long modifiedAt;
  private final YearlessStamps yearless;
  private boolean catchingUp;
  private Trust trust = Trust.UNKNOWN;
  private long millis;

  public LineTime(ZoneId zone) {
    dates = new Dates(zone);
    yearless = new YearlessStamps(dates);
  }

  public void save(ObjectNode state) {
    if (dates.previous() != NONE) {
      state.put("stamp", dates.previous());
    }
    yearless.save(state);
  }

  public void restore(JsonNode state) {
    dates.previous(Dates.checked(state.path("stamp").asLong(NONE)));
    yearless.restore(state);
  }

  public Dates dates() {
    return dates;
  }

  /** Sets what estimates go by. */
  public void reading(long modifiedAtMillis, boolean catchingUp) {
    modifiedAt = Math.max(0, Dates.checked(modifiedAtMillis));

    this.catchingUp = catchingUp;
  }

  /** Starts on a new line. */
  public void clear() {
    yearless.clear();
    trust = Trust.UNKNOWN;
  }

  /** Takes a stamp unless the line has one as good, and says whether it was a stamp at all. */
  public boolean offer(Trust trust, long millis) {
    if (millis != NONE && trust.compareTo(this.trust) > 0) {
      this.trust = trust;
      this.millis = millis;
    }
    return millis != NONE;
  }

  /** Reads and offers a full date and time. */
  public boolean read(Trust trust, Line line) {
    return offer(trust, dates.read(line));
  }

  /** Offers a stamp with no year and no zone. */
  public void offerWithoutYear(long month, long day, long timeOfDay) {
    if (trust == Trust.UNKNOWN) {
      offer(Trust.PARTIAL, yearless.complete(month, day, timeOfDay, modifiedAt, catchingUp));
    }
  }

  /** Whether this line is part of a backlog. */
  public boolean isCatchingUp() {
    return catchingUp;
  }

  /** Whether any line so far had a whole date. */
  public boolean hasSeenDates() {
    return yearless.knowsYear();
  }

  /** Offers a time that was worked out from an uptime. */
  public void offerEstimate(long millis) {
    offer(Trust.PARTIAL, Dates.checked(millis));
  }

  public long modifiedAtMillis() {
    return modifiedAt;
  }

  /**
   * Offers a stamp with no date, such as 00:00:05. In a backlog, it is the first such time after
   * the line before. Otherwise it is the last before the file's modification. Each has an hour's
   * slack.
   */
  public void offerTimeOfDay(long timeOfDay) {
    boolean follows = catchingUp && dates.previous() != NONE;
    long latest = follows ? dates.previous() + DAY - DAY / 24 : modifiedAt + DAY / 24;
    LocalDate day = dates.dateAt(latest);
    for (int back = 0; back <= 1 && trust == Trust.UNKNOWN; back++, day = day.minusDays(1)) {
      long guess = dates.local(day.getYear(), day.getMonthValue(), day.getDayOfMonth(), timeOfDay);
      offer(Trust.PARTIAL, guess > latest ? NONE : guess);
    }
  }

  /** Keeps this line's stamp as the estimate for later lines that have none. */
  public void remember() {
    if (trust != Trust.UNKNOWN) {
      dates.previous(millis);
    }
    if (!estimated()) {
      yearless.learn(millis);
    }
  }

  /** Whether this line of a backlog has no stamp, and no line before it had one. */
  public boolean hasOnlyTheFilesTime() {
    return trust == Trust.UNKNOWN && catchingUp && dates.previous() == NONE;
  }

  /** Takes a later line's stamp as the estimate for the lines before it. */
  public void assumeBefore(long stamp) {
    dates.previous(stamp);
  }

  public long previous() {
    return dates.previous();
  }

  public Trust trust() {
    return trust;
  }

  public long millis() {
    if (trust != Trust.UNKNOWN) {
      return millis;
    }
    return catchingUp && dates.previous() != NONE ? dates.previous() : modifiedAt;
  }

  public boolean estimated() {
    return trust.compareTo(Trust.PARTIAL) <= 0;
  }
}
