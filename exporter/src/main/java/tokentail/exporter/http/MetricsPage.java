package tokentail.exporter.http;

import io.prometheus.client.Collector;
import io.prometheus.client.Collector.MetricFamilySamples;
import io.prometheus.client.Collector.MetricFamilySamples.Sample;
import io.prometheus.client.exporter.common.TextFormat;
import java.io.IOException;
import java.io.Writer;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import tokentail.exporter.metrics.FleetView;
import tokentail.exporter.metrics.Metric;
import tokentail.exporter.metrics.Samples;

/** Writes the fleet in Prometheus' text format, one family at a time. */
final class MetricsPage {
  private static final int SERVERS_AT_ONCE = 32;

  private MetricsPage() {}

  static void write(FleetView fleet, Writer out) throws IOException {
    List<FleetView> parts = parts(fleet);
    for (Metric metric : Metric.values()) {
      List<Sample> samples = new InParts(metric, parts);
      if (!samples.isEmpty()) {
        Collector.Type type = Collector.Type.valueOf(metric.type().name());
        write(List.of(new MetricFamilySamples(metric.text(), type, metric.help(), samples)), out);
      }
    }
  }

  static void write(List<MetricFamilySamples> families, Writer out) throws IOException {
    TextFormat.write004(out, Collections.enumeration(families));
  }

  private static List<FleetView> parts(FleetView fleet) {
    List<FleetView> parts = new ArrayList<>();
    int size = fleet.servers().size();
    for (int from = 0; from < size; from += SERVERS_AT_ONCE) {
      parts.add(
          new FleetView(
              fleet.servers().subList(from, Math.min(size, from + SERVERS_AT_ONCE)), List.of()));
    }
    parts.add(new FleetView(List.of(), fleet.agents()));
    return parts;
  }

  private static List<Sample> samples(Metric metric, FleetView fleet) {
    List<Sample> samples = new ArrayList<>();
    Samples.write(
        metric,
        fleet,
        (name, labels, value) ->
            samples.add(new Sample(name, labels.names(), labels.values(), value)));
    return samples;
  }

  /**
   * Samples that are made as they are read, since a large fleet's would not fit the heap at once.
   */
  private static final class InParts extends AbstractList<Sample> {
    private final Metric metric;
    private final List<FleetView> parts;

    InParts(Metric metric, List<FleetView> parts) {
      this.metric = metric;
      this.parts = parts;
    }

    @Override
    public Stream<Sample> stream() {
      return parts.stream().flatMap(part -> samples(metric, part).stream());
    }

    @Override
    public Iterator<Sample> iterator() {
      return stream().iterator();
    }

    @Override
    public boolean isEmpty() {
      return !iterator().hasNext();
    }

    @Override
    public Sample get(int index) {
      return stream().skip(index).findFirst().orElseThrow(IndexOutOfBoundsException::new);
    }

    @Override
    public int size() {
      return (int) stream().count();
    }
  }
}
