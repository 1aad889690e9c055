package tokentail.exporter.replay;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.Iterator;
import tokentail.exporter.prometheus.Metric;

/**
 * Writes samples family by family and series by series, with time rising, since promtool drops
 * disordered ones without a word.
 */
final class OpenMetricsFile implements SeriesBuffer.Drain, AutoCloseable {
  private static final Metric[] FAMILIES = Metric.values();

  /** Pieces of series, keyed by the family's position in one byte and then the series' text. */
  private final DiskSorter pieces = new DiskSorter(Replay.BUFFER_BYTES);

  @Override
  @SuppressWarnings("EnumOrdinal") // The keys live for one replay only.
  public void accept(SeriesBuffer.Series series, ByteBuffer samples) {
    String key = (char) series.family().ordinal() + series.name() + series.labels() + " ";
    byte[] value = new byte[samples.remaining()];
    samples.get(value);
    pieces.add(key.getBytes(UTF_8), value);
  }

  void writeTo(OutputStream out, Progress progress) throws IOException {
    int family = -1;
    long written = 0;
    for (Iterator<DiskSorter.Entry> sorted = pieces.sorted(); sorted.hasNext(); ) {
      DiskSorter.Entry piece = sorted.next();
      if (piece.key()[0] != family) {
        family = piece.key()[0];
        out.write(header(FAMILIES[family]).getBytes(UTF_8));
      }
      for (ByteBuffer samples = ByteBuffer.wrap(piece.value()); samples.hasRemaining(); ) {
        long millis = samples.getLong();
        out.write(piece.key(), 1, piece.key().length - 1);
        out.write((number(samples.getDouble()) + " " + seconds(millis) + "\n").getBytes(UTF_8));
      }
      progress.report("writing samples", (double) ++written / pieces.size());
    }
    out.write("# EOF\n".getBytes(UTF_8));
  }

  private static String header(Metric family) {
    String name = family.text().replaceFirst("_total$", "");
    return "# HELP " + name + " " + family.help() + "\n# TYPE " + name + " " + family.type() + "\n";
  }

  private static String number(double value) {
    if (Double.isInfinite(value)) {
      return value > 0 ? "+Inf" : "-Inf";
    }
    return value == (double) (long) value ? Long.toString((long) value) : Double.toString(value);
  }

  private static String seconds(long millis) {
    return millis % 1000 == 0
        ? Long.toString(millis / 1000)
        : BigDecimal.valueOf(millis, 3).toPlainString();
  }

  @Override
  public void close() {
    pieces.close();
  }
}
