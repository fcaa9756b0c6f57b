package dev.tenure.train;

import dev.tenure.ArgumentException;

/** Each method returns a setting that is in its range, and refuses any other. */
final class Ranges {
  private Ranges() {}

  static double nonNegative(String what, double value) {
    return require(value >= 0 && Double.isFinite(value), what, "finite and at least 0", value);
  }

  static double positive(String what, double value) {
    return require(value > 0 && Double.isFinite(value), what, "finite and above 0", value);
  }

  static double fraction(String what, double value) {
    return require(value >= 0 && value < 1, what, "at least 0 and below 1", value);
  }

  static long atLeast(long least, String what, long value) {
    return require(value >= least, what, "at least " + least, value);
  }

  private static <N extends Number> N require(boolean holds, String what, String range, N value) {
    if (!holds) {
      throw new ArgumentException(what + " must be " + range + ", not " + value);
    }
    return value;
  }
}
