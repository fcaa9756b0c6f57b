package dev.tenure.benchmarks;

import dev.tenure.DType;
import java.util.Arrays;
import java.util.Optional;

/** Decides whether two libraries computed the same thing. */
final class Agreement {
  private Agreement() {}

  /**
   * Describes the first difference that rounding does not explain.
   *
   * <p>Libraries add in different orders, so an element near zero can be off by a rounding error of
   * the large ones. The tolerance is therefore relative to the largest.
   */
  static Optional<String> difference(double[] expected, double[] actual, DType dtype) {
    double fraction =
        switch (dtype) {
          case FLOAT64 -> 1e-12;
          case FLOAT32 -> 1e-4;
          case FLOAT16 -> 2e-3;
          case BFLOAT16 -> 1e-2;
          default -> 0;
        };
    return difference(expected, actual, fraction);
  }

  /** Likewise, for digests that begin with the size of a result. */
  static Optional<String> ofDigests(double[] expected, double[] actual, double fraction) {
    if (actual[0] != expected[0]) {
      return Optional.of((long) actual[0] + " elements, not " + (long) expected[0]);
    }
    return difference(
        Arrays.copyOfRange(expected, 1, expected.length),
        Arrays.copyOfRange(actual, 1, actual.length),
        fraction);
  }

  private static Optional<String> difference(double[] expected, double[] actual, double fraction) {
    if (actual.length != expected.length) {
      return Optional.of(actual.length + " elements, not " + expected.length);
    }
    double scale = Arrays.stream(expected).map(Math::abs).filter(Double::isFinite).max().orElse(0);
    double tolerance = scale * fraction;
    for (int i = 0; i < expected.length; i++) {
      double error = Math.abs(actual[i] - expected[i]);
      if (Double.isNaN(error) || error > tolerance) {
        return Optional.of("element " + i + " is " + actual[i] + ", not " + expected[i]);
      }
    }
    return Optional.empty();
  }
}
