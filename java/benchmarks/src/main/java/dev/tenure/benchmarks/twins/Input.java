package dev.tenure.benchmarks.twins;

import dev.tenure.DType;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.ResourceScope;
import dev.tenure.Shape;
import java.util.Arrays;
import java.util.SplittableRandom;

/** An array of seeded values, which every library gets alike. */
public record Input(DType dtype, Shape shape, Kind kind, double low, double high) {
  /** How the values lie between {@code low} and {@code high}. */
  public enum Kind {
    UNIFORM,
    SORTED,
    /** Uniform, and then made symmetric and positive definite by a heavy diagonal. */
    DEFINITE,
    /** True with the probability {@code high}. */
    MASK
  }

  /** Floats from -1 to 1, as {@code float64}. */
  public static Input of(long... sizes) {
    return new Input(DType.FLOAT64, Shape.of(sizes), Kind.UNIFORM, -1, 1);
  }

  /** Integers from 0 up to {@code bound}, as {@code int64}. */
  public static Input below(long bound, long... sizes) {
    return of(sizes).between(0, (double) bound).as(DType.INT64);
  }

  /** Booleans, of which this share is true. */
  public static Input mask(double share, long... sizes) {
    return new Input(DType.BOOL, Shape.of(sizes), Kind.MASK, 0, share);
  }

  public Input as(DType other) {
    return new Input(other, shape, kind, low, high);
  }

  public Input between(double least, double most) {
    return new Input(dtype, shape, kind, least, most);
  }

  public Input thatIs(Kind other) {
    return new Input(dtype, shape, other, low, high);
  }

  /**
   * The elements in row-major order. Floats are exact in {@code float32}. A complex number takes
   * two.
   */
  public double[] values(long seed) {
    var random = new SplittableRandom(seed);
    double[] values = new double[Math.toIntExact(shape.size() * (dtype.isComplex() ? 2 : 1))];
    Arrays.setAll(values, unused -> draw(random));
    if (kind == Kind.SORTED) {
      Arrays.sort(values);
    } else if (kind == Kind.DEFINITE) {
      makeDefinite(values, (int) shape.dim(-1));
    }
    return values;
  }

  /** Makes the array of some {@link #values}. */
  public NDArray array(double[] values) {
    return ResourceScope.using(
        () -> {
          NDArray flat = ND.array(values);
          flat = dtype.isComplex() ? flat.reshape(-1, 2).viewAsComplex() : flat;
          return flat.reshape(shape).astype(dtype);
        });
  }

  private double draw(SplittableRandom random) {
    if (kind == Kind.MASK) {
      return random.nextDouble() < high ? 1 : 0;
    }
    double value = random.nextDouble(low, high);
    return dtype.isFloat() || dtype.isComplex() ? (float) value : Math.floor(value);
  }

  private static void makeDefinite(double[] values, int side) {
    for (int first = 0; first < values.length; first += side * side) {
      for (int row = 0; row < side; row++) {
        for (int column = 0; column < row; column++) {
          values[first + column * side + row] = values[first + row * side + column];
        }
        values[first + row * side + row] += Math.ceil(2 * Math.sqrt(side) + 1);
      }
    }
  }
}
