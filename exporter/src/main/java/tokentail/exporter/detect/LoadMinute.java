package tokentail.exporter.detect;

import org.jspecify.annotations.Nullable;

/** What one worker's lines said of its load in one minute. */
final class LoadMinute {
  @Nullable Place first;
  long endMillis;
  double leastQueued = -1;
  double mostQueued;
  double usageSum;
  int usageLines;
  double mostUsage;
  double admitted;
  double preempted;
  boolean readPrompts;
  double busySeconds;
  double requestSeconds;
  double generatedTokens;

  void line(Place place, @Nullable Long queued, @Nullable Double usage) {
    first = first == null ? place : first;
    endMillis = place.timeMillis();
    if (queued != null) {
      leastQueued = leastQueued < 0 ? queued : Math.min(leastQueued, queued);
      mostQueued = Math.max(mostQueued, queued);
    }
    if (usage != null) {
      usageSum += usage;
      usageLines++;
      mostUsage = Math.max(mostUsage, usage);
    }
  }

  void served(double tokens, double ownSeconds, double seconds) {
    generatedTokens += tokens;
    requestSeconds += ownSeconds;
    busySeconds += seconds;
  }

  double usage() {
    return usageLines == 0 ? 0 : usageSum / usageLines;
  }
}
