package tokentail.exporter.labels;

import static java.util.Comparator.comparing;

import java.math.BigInteger;
import java.util.Comparator;

/** Orders names as people do: {@code node2} before {@code node10}, whatever the letter case. */
public final class NaturalOrder {
  public static final Comparator<String> NAMES =
      ((Comparator<String>) NaturalOrder::compare).thenComparing(Comparator.naturalOrder());

  /** By server name, and namesakes by their other labels. */
  public static final Comparator<Labels> SERVERS =
      comparing((Labels labels) -> labels.getOrEmpty("server"), NAMES)
          .thenComparing(Labels::toString, NAMES);

  private NaturalOrder() {}

  private static int compare(String left, String right) {
    int l = 0;
    int r = 0;
    while (l < left.length() && r < right.length()) {
      int leftEnd = endOfDigits(left, l);
      int rightEnd = endOfDigits(right, r);
      boolean numbers = leftEnd > l && rightEnd > r;
      int order =
          numbers
              ? new BigInteger(left.substring(l, leftEnd))
                  .compareTo(new BigInteger(right.substring(r, rightEnd)))
              : Character.compare(
                  Character.toLowerCase(left.charAt(l)), Character.toLowerCase(right.charAt(r)));
      if (order != 0) {
        return order;
      }
      l = numbers ? leftEnd : l + 1;
      r = numbers ? rightEnd : r + 1;
    }
    return Integer.compare(left.length() - l, right.length() - r);
  }

  private static int endOfDigits(String text, int from) {
    int end = from;
    while (end < text.length() && text.charAt(end) >= '0' && text.charAt(end) <= '9') {
      end++;
    }
    return end;
  }
}
