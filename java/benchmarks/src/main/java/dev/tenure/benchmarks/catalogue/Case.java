package dev.tenure.benchmarks.catalogue;

import dev.tenure.DType;
import dev.tenure.benchmarks.twins.Input;

/**
 * A dtype and a size, and the usual inputs at those. No side is a power of two, so that every
 * kernel has a ragged edge.
 */
record Case(DType dtype, Size size) {
  enum Size {
    SMALL,
    /** Fits a core's own cache. */
    MEDIUM,
    /** Mostly past the cache that the cores share. */
    LARGE
  }

  long pick(long small, long medium, long large) {
    return switch (size) {
      case SMALL -> small;
      case MEDIUM -> medium;
      case LARGE -> large;
    };
  }

  long length() {
    return pick(17, 30_011, 4_200_007);
  }

  /** The rows of {@link #matrix}. */
  long side() {
    return pick(5, 173, 2051);
  }

  /** Floats from -1 to 1, integers from 1 up to 100, or booleans. */
  Input values(long... sizes) {
    if (dtype == DType.BOOL) {
      return Input.mask(0.5, sizes);
    }
    return (dtype.isInteger() ? Input.of(sizes).between(1, 100) : Input.of(sizes)).as(dtype);
  }

  Input vector() {
    return values(length());
  }

  /** From 1 to 5. */
  Input positive() {
    return vector().between(1, 5);
  }

  /** With many distinct values, but no more than a sort should be timed on. */
  Input keys() {
    long length = pick(17, 30_011, 1_000_003);
    return values(length).between(0, length / 4.0);
  }

  Input mask() {
    return Input.mask(0.5, length());
  }

  Input positions() {
    return Input.below(length(), length());
  }

  Input matrix() {
    return values(side(), side() + 2);
  }

  Input row() {
    return values(side() + 2);
  }

  Input column() {
    return values(side(), 1);
  }

  /** Rows of three, as points and pixels are. */
  Input points() {
    return values(length() / 3, 3);
  }

  /** An operand of a product. */
  Input square() {
    long side = pick(5, 129, 1001);
    return values(side, side);
  }

  /** An operand of a factorization. */
  Input system() {
    long side = pick(5, 97, 600);
    return values(side, side).thatIs(Input.Kind.DEFINITE);
  }

  /** Three axes of pixels for each channel. */
  Input volumes() {
    long side = pick(5, 13, 33);
    return values(pick(1, 1, 2), pick(2, 8, 16), side, side, side);
  }

  /** One axis of samples for each channel. */
  Input sequences() {
    return values(pick(1, 2, 16), pick(3, 16, 64), pick(17, 801, 3001));
  }

  Input images() {
    long side = pick(7, 29, 57);
    return values(pick(1, 2, 16), pick(3, 16, 64), side, side);
  }
}
