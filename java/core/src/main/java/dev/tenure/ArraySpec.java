package dev.tenure;

import static java.util.Objects.requireNonNull;

import java.util.Locale;

/** The dtype and the shape of an array, without its elements. */
public record ArraySpec(DType dtype, Shape shape) {
  /** Refuses nulls. */
  public ArraySpec {
    requireNonNull(dtype, "the dtype is null");
    requireNonNull(shape, "the shape is null");
  }

  /** Returns the one with these sizes. No sizes means rank 0. */
  public static ArraySpec of(DType dtype, long... sizes) {
    return new ArraySpec(dtype, Shape.of(sizes));
  }

  /** Returns it as in {@code float32 (2, 3)}. */
  @Override
  public String toString() {
    return dtype.name().toLowerCase(Locale.ROOT) + " " + shape;
  }
}
