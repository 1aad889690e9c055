package tokentail.exporter.prometheus;

import io.prometheus.client.Collector;
import io.prometheus.client.Collector.MetricFamilySamples;
import java.util.AbstractList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import tokentail.exporter.fleet.FleetView;

/** A view of the fleet as simpleclient's metric families. Those with no sample are left out. */
public final class FleetCollector extends Collector {
  private final FleetView fleet;

  public FleetCollector(FleetView fleet) {
    this.fleet = fleet;
  }

  @Override
  public List<MetricFamilySamples> collect() {
    return families().toList();
  }

  /**
   * Each family is made only when it is asked for, so that a page of millions of series needs
   * little memory.
   */
  public Stream<MetricFamilySamples> families() {
    return Stream.of(Metric.values())
        .filter(metric -> !new LazySamples(metric).isEmpty())
        .map(
            metric ->
                new MetricFamilySamples(
                    metric.text(),
                    Type.valueOf(metric.type().name()),
                    metric.help(),
                    new LazySamples(metric)));
  }

  /** One family's samples, which are made for one server at a time as they are read. */
  private final class LazySamples extends AbstractList<MetricFamilySamples.Sample> {
    private final Metric metric;

    LazySamples(Metric metric) {
      this.metric = metric;
    }

    @Override
    public Stream<MetricFamilySamples.Sample> stream() {
      // Replicas share their advice, so it is worked out from the whole fleet at once.
      Stream<FleetView> parts =
          metric == Metric.ADVICE
              ? Stream.of(fleet)
              : Stream.concat(
                  fleet.servers().stream()
                      .map(server -> new FleetView(List.of(server), List.of(), List.of())),
                  Stream.of(new FleetView(List.of(), fleet.agents(), List.of())));
      return parts.mapMulti(
          (part, next) ->
              Samples.write(
                  metric,
                  part,
                  (name, labels, value) ->
                      next.accept(
                          new MetricFamilySamples.Sample(
                              name, labels.names(), labels.values(), value))));
    }

    @Override
    public Iterator<MetricFamilySamples.Sample> iterator() {
      return stream().iterator();
    }

    @Override
    public boolean isEmpty() {
      return !iterator().hasNext();
    }

    @Override
    public int size() {
      return (int) stream().count();
    }

    @Override
    public MetricFamilySamples.Sample get(int index) {
      return stream().skip(index).findFirst().orElseThrow(IndexOutOfBoundsException::new);
    }
  }
}
