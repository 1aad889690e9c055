package tokentail.exporter.results;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a set of rows comes to.
 *
 * @param measured how many of the requests that succeeded the distributions cover: the latest
 * @param outputTps of one request, from its start to its end
 * @param distributions by the name of their {@link Quantity}
 */
public record RowFigures(
    long requests,
    long failed,
    long measured,
    @Nullable Double outputTps,
    Map<String, Distribution> distributions) {
  public @Nullable Distribution of(Quantity quantity) {
    return distributions.get(quantity.toString());
  }
}
