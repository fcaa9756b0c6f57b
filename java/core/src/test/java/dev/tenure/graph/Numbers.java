package dev.tenure.graph;

import dev.tenure.DType;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.Shape;

/** Arrays of rank 0, with the dtype of the Java value. */
final class Numbers {
  private Numbers() {}

  static NDArray number(double value) {
    return ND.full(DType.FLOAT64, Shape.of(), value);
  }

  static NDArray number(long value) {
    return ND.full(DType.INT64, Shape.of(), value);
  }

  static NDArray number(boolean value) {
    return ND.full(DType.BOOL, Shape.of(), value ? 1 : 0);
  }
}
