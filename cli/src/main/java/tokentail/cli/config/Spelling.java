package tokentail.cli.config;

import java.util.Collection;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.IntStream;

/** Finds the word that a user meant. */
public final class Spelling {
  private static final double ALIKE = 0.4;

  private Spelling() {}

  /**
   * Of words with as many letter pairs in common, the one with more of the same letters wins:
   * "reprot" is "report", not "replay".
   */
  public static Optional<String> nearest(String typed, Collection<String> known) {
    return known.stream()
        .sorted()
        .max(
            Comparator.comparingDouble((String word) -> likeness(typed, word, 2))
                .thenComparingDouble(word -> likeness(typed, word, 1)))
        .filter(word -> likeness(typed, word, 2) >= ALIKE || likeness(typed, word, 1) >= 1);
  }

  /** The share of runs of so many letters that two words have in common. */
  private static double likeness(String typed, String known, int letters) {
    long shared =
        IntStream.rangeClosed(letters, typed.length())
            .filter(end -> known.contains(typed.substring(end - letters, end)))
            .count();
    return 2.0 * shared / (typed.length() + known.length() - 2 * (letters - 1));
  }
}
