package tokentail.exporter.report;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tokentail.events.text.Words;
import tokentail.exporter.story.Column;
import tokentail.exporter.story.LoadSample;
import tokentail.exporter.story.Story;

/**
 * Says in one line of a report how a server did.
 *
 * @param damaged whether its log has a hole, or mixes two servers
 * @param cutShortAt its last reading, if its log ends with work in flight
 */
record ServerSummary(
    Story story,
    LoadShape shape,
    long incidents,
    boolean damaged,
    @Nullable LoadSample cutShortAt) {
  static final String CUT_SHORT = "hung, killed or copied early";

  private static final double MANY_FAILED = 0.05;

  /** Whether it would be too much to call it healthy. */
  private boolean isInDoubt() {
    return damaged
        || story.total(Column.FAILED_REQUESTS) > MANY_FAILED * story.total(Column.REQUESTS);
  }

  String inWords() {
    List<String> parts = new ArrayList<>();
    String oneWay = shape.oneWay();
    boolean worked =
        story.view().lastBusy() != null
            || story.total(Column.REQUESTS) > 0
            || story.total(Column.TOKENS) > 0;
    if (incidents > 0) {
      parts.add(Words.count((double) incidents, "incident"));
    } else if (cutShortAt != null || !worked || isInDoubt()) {
      parts.add(worked ? "no incident" : "no work logged");
    } else {
      parts.add(oneWay == null ? "healthy" : "a healthy " + oneWay);
    }
    parts.addAll(shape.peaks());
    double speed = story.view().points().over(Column.SPEED, 0, Long.MAX_VALUE);
    if (Double.isNaN(story.view().points().over(Column.THROUGHPUT, 0, Long.MAX_VALUE))
        && speed > 0) {
      parts.add("about " + Words.amount(speed) + " tokens/s a request");
    }
    if (story.total(Column.FAILED_REQUESTS) > 0) {
      parts.add(Words.count(story.total(Column.FAILED_REQUESTS), "failed request"));
    }
    return String.join(", ", parts) + (cutShortAt == null ? "" : ". " + ending(cutShortAt));
  }

  static String ending(LoadSample last) {
    return "Its log ends "
        + inFlight(last)
        + ": "
        + (last.workLeft() ? CUT_SHORT : "they finished, or it was " + CUT_SHORT);
  }

  private static String inFlight(LoadSample last) {
    return "with "
        + Words.count(last.running(), "request")
        + " running"
        + (last.queued() > 0 ? " and " + Words.amount(last.queued()) + " queued" : "");
  }
}
