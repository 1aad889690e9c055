package tokentail.exporter.http;

import io.prometheus.client.Collector;
import io.prometheus.client.Collector.MetricFamilySamples;
import io.prometheus.client.exporter.common.TextFormat;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.util.Collections;
import java.util.List;
import tokentail.exporter.metrics.FleetView;
import tokentail.exporter.metrics.LabelText;
import tokentail.exporter.metrics.Labels;
import tokentail.exporter.metrics.Metric;
import tokentail.exporter.metrics.SampleSink;
import tokentail.exporter.metrics.Samples;

/**
 * Writes the fleet in Prometheus' text format, one family at a time. The library writes label
 * values a character at a time, which is too slow for millions of series, so the fleet's samples
 * are written here, exactly as it would.
 */
final class MetricsPage implements SampleSink {
  private static final int BUFFER = 16 << 10;

  private final Metric metric;
  private final Writer out;
  private final StringBuilder lines = new StringBuilder();
  private boolean begun;

  private MetricsPage(Metric metric, Writer out) {
    this.metric = metric;
    this.out = out;
  }

  static void write(FleetView fleet, Writer out) throws IOException {
    try {
      for (Metric metric : Metric.values()) {
        MetricsPage family = new MetricsPage(metric, out);
        Samples.write(metric, fleet, family);
        family.flush();
      }
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
  }

  static void write(List<MetricFamilySamples> families, Writer out) throws IOException {
    TextFormat.write004(out, Collections.enumeration(families));
  }

  @Override
  public void sample(String name, Labels labels, double value) {
    List<String> names = labels.names();
    List<String> values = labels.values();
    lines.append(name);
    for (int i = 0; i < names.size(); i++) {
      lines.append(i == 0 ? "{" : "").append(names.get(i)).append("=\"");
      lines.append(LabelText.escaped(values.get(i))).append("\",");
    }
    lines
        .append(names.isEmpty() ? " " : "} ")
        .append(Collector.doubleToGoString(value))
        .append('\n');
    if (lines.length() >= BUFFER) {
      flush();
    }
  }

  /** A family with no samples gets no heading. */
  private void flush() {
    try {
      if (!begun && !lines.isEmpty()) {
        begun = true;
        Collector.Type type = Collector.Type.valueOf(metric.type().name());
        write(List.of(new MetricFamilySamples(metric.text(), type, metric.help(), List.of())), out);
      }
      out.append(lines);
      lines.setLength(0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
