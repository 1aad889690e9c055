package tokentail.exporter.http;

import com.fasterxml.jackson.databind.node.ArrayNode;
import java.util.List;
import tokentail.exporter.fleet.ServerView;
import tokentail.exporter.story.Column;
import tokentail.exporter.story.Points;

/** A server's throughput in equal steps, for the small plot in its row. */
final class Sparkline {
  static final int LENGTH = 60;

  private Sparkline() {}

  /**
   * The step that all rows share. It grows with the history that they have, until they show three
   * hours.
   */
  static long stepSeconds(List<ServerView> servers) {
    long longest =
        servers.stream()
            .map(server -> server.story().points())
            .filter(points -> points.size() > 0)
            .mapToLong(points -> points.second(points.size() - 1) - points.second(0))
            .max()
            .orElse(0);
    return longest <= 5 * LENGTH
        ? 5
        : longest <= 15 * LENGTH ? 15 : longest <= 60 * LENGTH ? 60 : 180;
  }

  /** Oldest first. It ends now. A step with no line is null. */
  static void write(ArrayNode json, ServerView server, long stepSeconds, long nowMillis) {
    Points points = server.story().points();
    if (points.size() == 0) {
      return;
    }
    long endSecond = server.stampAt(nowMillis) / 1000;
    if (Double.isNaN(points.over(Column.THROUGHPUT, 0, Long.MAX_VALUE))) {
      writeAnswered(json, points, stepSeconds, endSecond);
      return;
    }
    // A point holds until the next one, unless lines have ceased.
    long holdSeconds = points.stepSeconds() + 30;
    for (int back = LENGTH - 1, next = 0, last = -1; back >= 0; back--) {
      long second = endSecond - back * stepSeconds;
      for (; next < points.size() && points.second(next) <= second; next++) {
        last = Double.isNaN(points.value(next, Column.THROUGHPUT)) ? last : next;
      }
      if (last >= 0) {
        boolean holds = second - points.second(last) <= holdSeconds;
        json.add(holds ? Float.valueOf((float) points.value(last, Column.THROUGHPUT)) : null);
      }
    }
  }

  private static void writeAnswered(
      ArrayNode json, Points points, long stepSeconds, long endSecond) {
    for (long second = endSecond - (LENGTH - 1) * stepSeconds;
        second <= endSecond;
        second += stepSeconds) {
      Double tps = Load.answeredTps(points, 1000 * second);
      if (tps != null || !json.isEmpty()) {
        json.add(tps == null ? null : Float.valueOf(tps.floatValue()));
      }
    }
  }
}
