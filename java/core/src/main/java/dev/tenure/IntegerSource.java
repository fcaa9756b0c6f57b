package dev.tenure;

import java.util.Locale;

/**
 * An array whose elements stand for an integer argument, or for a list of them. It makes the checks
 * for an eager call that a plan makes as it runs.
 *
 * @param role the operation and the parameter, for messages
 * @param isInt whether the elements must fit an {@code int}
 */
record IntegerSource(String role, NDArray array, boolean isInt) {
  /** Returns one for a list, which a lone number may be too. */
  static IntegerSource list(String role, NDArray array, boolean isInt) {
    if (!array.dtype().isInteger()) {
      throw new DTypeException(
          role + ": it needs integers, not " + describe(array) + ". Use astype.");
    }
    if (array.rank() > 1) {
      throw new ShapeException(
          role + ": it needs a number or a vector, not " + describe(array) + ". Use flatten.");
    }
    return new IntegerSource(role, array, isInt);
  }

  /** Returns one for a single integer. */
  static IntegerSource one(String role, NDArray array, boolean isInt) {
    IntegerSource source = list(role, array, isInt);
    if (array.sizes().size() != 1) {
      throw new ShapeException(
          role + ": it needs one integer, not " + describe(array) + ". Pick one with get.");
    }
    return source;
  }

  private static String describe(NDArray array) {
    return array.dtype().name().toLowerCase(Locale.ROOT) + " " + array.sizes();
  }

  static boolean isLiteral(Object value) {
    return value instanceof Long
        || value instanceof Integer
        || value instanceof Short
        || value instanceof Byte;
  }

  /** Returns an integer that was given as a Java number, where an array could have been. */
  static long literal(String role, Object value, boolean isInt) {
    if (!isLiteral(value)) {
      throw new ArgumentException(
          "%s: it needs an int, a long or an integer array, not %s"
              .formatted(role, value.getClass().getSimpleName()));
    }
    return inRange(role, ((Number) value).longValue(), isInt);
  }

  private static long inRange(String role, long value, boolean isInt) {
    if (isInt && value != (int) value) {
      throw new ArgumentException(role + ": " + value + " is out of range for an int");
    }
    return value;
  }

  long[] read() {
    long[] elements = array.toLongArray();
    for (long element : elements) {
      if (element < 0 && array.dtype() == DType.UINT64) {
        throw new ArgumentException(
            role + ": " + Long.toUnsignedString(element) + " is out of range for a long");
      }
      var unused = inRange(role, element, isInt);
    }
    return elements;
  }
}
