package tokentail.exporter.detect;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.hipparchus.linear.Array2DRowRealMatrix;
import org.hipparchus.linear.ArrayRealVector;
import org.hipparchus.linear.LUDecomposition;
import org.hipparchus.linear.RealVector;
import org.hipparchus.util.MathArrays;
import org.jspecify.annotations.Nullable;

/**
 * A model of what a step costs, which turns the speeds of earlier work into an expectation for
 * other work.
 *
 * <p>The logarithm of a step's time rises with each {@link Term term} of the load. The slopes
 * differ between servers, and no server follows straight lines. So each earlier window is a
 * witness, whose error grows with its distance from the present load. Witnesses on the same side
 * err alike, and those on opposite sides cancel. The expectation is their weighted mean with the
 * least error. In statistics this is kriging, or Gaussian process regression.
 */
final class StepCost {
  /**
   * The usual slope of each part of the load, how far servers differ in it, and its weight in a
   * distance.
   */
  private enum Term {
    RUNNING(0.15, 0.15, 1),
    /**
     * A small batch waits for the weights to be read. A large one waits for arithmetic, which grows
     * with it.
     */
    LARGE_BATCH(0.5, 0.2, 0),
    CONTEXT(0.15, 0.2, 0.7),
    PROMPT_TOKENS(0.35, 0.25, 1),
    GRAPHS_OFF(0.4, 0.6, 1),
    ACCEPT_LENGTH(0.3, 0.5, 1),
    PREFILL_PASSES(0.6, 0.4, 1);

    private final double slope;
    private final double spread;
    private final double weight;

    Term(double slope, double spread, double weight) {
      this.slope = slope;
      this.spread = spread;
      this.weight = weight;
    }

    /** Servers that log only requests often run on a CPU, where requests share a fixed total. */
    double slope(Work.Measure measure) {
      return this == RUNNING && measure == Work.Measure.REQUESTS ? SHARED_SLOPE : slope;
    }
  }

  private static final Term[] TERMS = Term.values();

  /** Two loads are alike within this distance. Twice the requests are at 0.7. */
  static final double ALIKE = 0.35;

  private static final double SHARED_SLOPE = 0.8;
  private static final double LARGE_BATCH_REQUESTS = 64;

  /** So many prompt tokens for each step begin to slow it. */
  private static final double NOTICEABLE_PROMPT_TOKENS = 50;

  /** How far a server strays from the straight lines, and over what distance. */
  private static final double STRAY = 0.25;

  private static final double STRAY_DISTANCE = 1.5;

  /**
   * Lighter work is credited with only this share of its usual gain, so that an error raises no
   * page.
   */
  private static final double SHARE_OF_GAIN = 0.8;

  /** In the choice of a heavier load, being far heavier counts this much against it. */
  private static final double LIGHTER_WEIGHT = 0.2;

  private static final int WITNESSES = 12;

  /** The noise of a window that release 0.2.0 stored. */
  private static final double STORED_NOISE = 0.12;

  /** Earlier work, and by how much the present work exceeds it in each term. */
  @SuppressWarnings("ArrayRecordComponent") // Witnesses are never compared.
  private record Witness(Work work, double[] excess, double distance) {
    static Witness of(Work work, double[] excess) {
      return new Witness(work, excess, length(excess));
    }

    /** The logarithm of the speed that it implies for the present work. */
    double logSpeed() {
      double cost = 0;
      for (int i = 0; i < excess.length; i++) {
        cost += TERMS[i].slope(work.measure()) * excess[i];
      }
      return Math.log(work.speed()) - Math.max(cost, SHARE_OF_GAIN * cost);
    }
  }

  private StepCost() {}

  /** Null if there is no earlier work of the same measure. */
  static @Nullable Expectation expect(List<Work> earlier, Work work) {
    List<Witness> witnesses = nearest(earlier, work);
    if (witnesses.isEmpty()) {
      return null;
    }
    Expectation direct = weigh(witnesses);
    if (direct.isSure()) {
      return direct;
    }
    Expectation floor = floor(witnesses);
    return floor.isSure() ? floor : direct;
  }

  /** Nearest first. */
  private static List<Witness> nearest(List<Work> earlier, Work work) {
    List<Witness> nearest = new ArrayList<>(WITNESSES);
    for (Work other : earlier) {
      boolean full = nearest.size() == WITNESSES;
      double limit = full ? nearest.get(WITNESSES - 1).distance() : Double.POSITIVE_INFINITY;
      double distance = distance(other, work, limit);
      if (distance < limit) {
        if (full) {
          nearest.remove(WITNESSES - 1);
        }
        int rank = nearest.size();
        while (rank > 0 && distance < nearest.get(rank - 1).distance()) {
          rank--;
        }
        nearest.add(rank, new Witness(other, excess(other, work), distance));
      }
    }
    return nearest;
  }

  /**
   * Lighter work is never slower. So where the work is lighter than any seen, this is the speed for
   * a heavier load that is well known.
   */
  private static Expectation floor(List<Witness> witnesses) {
    Witness heavier =
        Collections.min(
            witnesses,
            Comparator.comparingDouble(
                witness ->
                    length(positive(witness.excess())) + LIGHTER_WEIGHT * witness.distance()));
    double[] lightness = MathArrays.ebeSubtract(heavier.excess(), positive(heavier.excess()));
    Expectation floor =
        weigh(
            witnesses.stream()
                .map(
                    witness ->
                        Witness.of(
                            witness.work(), MathArrays.ebeSubtract(witness.excess(), lightness)))
                .sorted(Comparator.comparingDouble(Witness::distance))
                .toList());
    return new Expectation(floor.speed(), floor.doubt(), floor.sustained(), false);
  }

  private static double[] positive(double[] excess) {
    return Arrays.stream(excess).map(each -> Math.max(0, each)).toArray();
  }

  private static Expectation weigh(List<Witness> witnesses) {
    RealVector weights =
        new LUDecomposition(new Array2DRowRealMatrix(covariances(witnesses), false), 0)
            .getSolver()
            .solve(new ArrayRealVector(witnesses.size(), 1));
    double sum = 0;
    double logSpeed = 0;
    for (int i = 0; i < witnesses.size(); i++) {
      sum += weights.getEntry(i);
      logSpeed += weights.getEntry(i) * witnesses.get(i).logSpeed();
    }
    double speed = Math.exp(logSpeed / sum);
    return new Expectation(
        speed,
        Math.sqrt(1 / sum),
        speed * sustainedShare(witnesses),
        witnesses.get(0).distance() < ALIKE);
  }

  /** The share of their best lines' speed that the nearest witnesses kept up on average. */
  private static double sustainedShare(List<Witness> witnesses) {
    double reach = witnesses.get(0).distance() + ALIKE;
    double sum = 0;
    int count = 0;
    for (Witness witness : witnesses) {
      if (witness.distance() <= reach && witness.work().sustained() > 0) {
        sum += witness.work().sustained() / witness.work().speed();
        count++;
      }
    }
    return count == 0 ? 1 : sum / count;
  }

  /** How the witnesses' errors go together: from the unknown slopes, the straying, and chance. */
  private static double[][] covariances(List<Witness> witnesses) {
    double[] near = new double[witnesses.size()];
    double[][] covariances = new double[near.length][];
    for (int i = 0; i < near.length; i++) {
      near[i] = closeness(witnesses.get(i).distance());
      covariances[i] = new double[near.length];
      double[] one = witnesses.get(i).excess();
      for (int j = 0; j <= i; j++) {
        double[] other = witnesses.get(j).excess();
        double fromSlopes = 0;
        double squaresApart = 0;
        for (int term = 0; term < TERMS.length; term++) {
          fromSlopes += square(TERMS[term].spread) * one[term] * other[term];
          squaresApart += square(TERMS[term].weight * (one[term] - other[term]));
        }
        double fromStraying =
            square(STRAY) * (closeness(Math.sqrt(squaresApart)) - near[i] - near[j] + 1);
        covariances[i][j] = fromSlopes + fromStraying;
        covariances[j][i] = fromSlopes + fromStraying;
      }
      covariances[i][i] += square(noise(witnesses.get(i).work()));
    }
    return covariances;
  }

  static double noise(Work work) {
    return work.noise() > 0 ? work.noise() : STORED_NOISE;
  }

  private static double closeness(double distance) {
    return Math.exp(-distance / STRAY_DISTANCE);
  }

  static boolean isWithin(double distance, Work one, Work other) {
    return distance(one, other, distance) < distance;
  }

  /** Infinite for work of another measure, and for any distance past {@code most}. */
  private static double distance(Work one, Work other, double most) {
    if (one.measure() != other.measure()) {
      return Double.POSITIVE_INFINITY;
    }
    double squares = 0;
    for (Term term : TERMS) {
      squares += term.weight == 0 ? 0 : square(term.weight * excess(term, one, other));
      if (squares > square(most)) {
        return Double.POSITIVE_INFINITY;
      }
    }
    return Math.sqrt(squares);
  }

  private static double[] excess(Work earlier, Work work) {
    double[] excess = new double[TERMS.length];
    for (int i = 0; i < excess.length; i++) {
      excess[i] = excess(TERMS[i], earlier, work);
    }
    return excess;
  }

  private static double excess(Term term, Work earlier, Work work) {
    boolean complete = earlier.noise() > 0 && work.noise() > 0;
    return switch (term) {
      case RUNNING -> log(work.running() / earlier.running());
      case LARGE_BATCH ->
          log((LARGE_BATCH_REQUESTS + work.running()) / (LARGE_BATCH_REQUESTS + earlier.running()));
      case CONTEXT -> log(earlier.contextRatio(work));
      case PROMPT_TOKENS ->
          log(
              (NOTICEABLE_PROMPT_TOKENS + promptTokens(work))
                  / (NOTICEABLE_PROMPT_TOKENS + promptTokens(earlier)));
      case GRAPHS_OFF -> complete ? work.graphsOff() - earlier.graphsOff() : 0;
      case ACCEPT_LENGTH -> log(work.acceptLength() / earlier.acceptLength());
      // A prefill pass takes about as long as two steps, however few tokens it has.
      case PREFILL_PASSES ->
          complete ? log((1 + 2 * work.passes()) / (1 + 2 * earlier.passes())) : 0;
    };
  }

  /** On most servers several terms never change, and logarithms are much of the detector's time. */
  private static double log(double ratio) {
    return ratio == 1 ? 0 : Math.log(ratio);
  }

  private static double square(double value) {
    return value * value;
  }

  /** For each step. */
  private static double promptTokens(Work work) {
    return work.prefill() * work.running() * work.acceptLength();
  }

  private static double length(double[] excess) {
    double squares = 0;
    for (int i = 0; i < excess.length; i++) {
      squares += square(TERMS[i].weight * excess[i]);
    }
    return Math.sqrt(squares);
  }
}
