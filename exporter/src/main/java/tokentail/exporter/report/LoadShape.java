package tokentail.exporter.report;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import tokentail.events.text.Words;
import tokentail.exporter.story.LoadSample;

/** A server's peaks, and whether its load simply fell or rose. */
final class LoadShape {
  private double peakThroughputTps = Double.NaN;
  private double peakRunning = Double.NaN;
  private double peakQueued = Double.NaN;
  private double peakUsage = Double.NaN;
  private double firstRunning = Double.NaN;
  private double lastRunning = Double.NaN;
  private double risen;
  private double fallen;

  void add(LoadSample line) {
    peakThroughputTps = higher(peakThroughputTps, line.throughputTps());
    peakRunning = higher(peakRunning, line.running());
    peakQueued = higher(peakQueued, line.queued());
    peakUsage = higher(peakUsage, line.tokenUsage());
    if (Double.isNaN(firstRunning)) {
      firstRunning = line.running();
      lastRunning = line.running();
    } else if (!Double.isNaN(line.running())) {
      risen += Math.max(0, line.running() - lastRunning);
      fallen += Math.max(0, lastRunning - line.running());
      lastRunning = line.running();
    }
  }

  private static double higher(double peak, double value) {
    return Double.isNaN(peak) || value > peak ? value : peak;
  }

  /** The peaks that its lines gave, by name. */
  Map<String, Double> peakFigures() {
    Map<String, Double> peaks =
        new TreeMap<>(
            Map.of(
                "throughput",
                peakThroughputTps,
                "running",
                peakRunning,
                "queued",
                peakQueued,
                "token_usage",
                peakUsage));
    peaks.values().removeIf(peak -> peak.isNaN());
    return peaks;
  }

  /**
   * Such as "drain from 968 to 42 requests", if the load went one way, and at least halved or
   * doubled.
   */
  @Nullable String oneWay() {
    boolean drain = isDrain();
    boolean ramp = fallen < risen / 10 && 2 * firstRunning < lastRunning;
    return (drain || ramp) && peakRunning >= 4
        ? "%s from %s to %s requests"
            .formatted(
                drain ? "drain" : "ramp", Words.amount(firstRunning), Words.amount(lastRunning))
        : null;
  }

  boolean isDrain() {
    return risen < fallen / 10 && 2 * lastRunning < firstRunning;
  }

  /** Such as "peak 47,853 tokens/s" and "968 running". */
  List<String> peaks() {
    List<String> words = new ArrayList<>();
    if (peakThroughputTps > 0) {
      words.add("peak " + Words.amount(peakThroughputTps) + " tokens/s");
    }
    if (peakRunning > 0 && oneWay() == null) {
      words.add("up to " + Words.amount(peakRunning) + " running");
    }
    if (peakQueued > 0) {
      words.add("up to " + Words.amount(peakQueued) + " queued");
    }
    return words;
  }
}
