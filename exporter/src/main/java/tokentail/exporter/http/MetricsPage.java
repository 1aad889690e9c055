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
  private MetricsPage() {}

  static void write(FleetView fleet, Writer out) throws IOException {
    for (Metric metric : Metric.values()) {
      List<Sample> samples =
          metric.type() == Metric.Type.HISTOGRAM
              ? new ServerByServer(metric, fleet)
              : samples(metric, fleet);
      if (!samples.isEmpty()) {
        Collector.Type type = Collector.Type.valueOf(metric.type().name());
        write(List.of(new MetricFamilySamples(metric.text(), type, metric.help(), samples)), out);
      }
    }
  }

  static void write(List<MetricFamilySamples> families, Writer out) throws IOException {
    TextFormat.write004(out, Collections.enumeration(families));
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
   * Samples that are made as they are read. A histogram has a sample for each bucket, and those of
   * a large fleet would not fit the heap all at once.
   */
  private static final class ServerByServer extends AbstractList<Sample> {
    private final Metric metric;
    private final FleetView fleet;

    ServerByServer(Metric metric, FleetView fleet) {
      this.metric = metric;
      this.fleet = fleet;
    }

    @Override
    public Stream<Sample> stream() {
      return fleet.servers().stream()
          .flatMap(server -> samples(metric, new FleetView(List.of(server), List.of())).stream());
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
