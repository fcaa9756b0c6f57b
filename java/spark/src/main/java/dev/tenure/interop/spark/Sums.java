package dev.tenure.interop.spark;

import dev.tenure.NDArray;
import java.io.Serial;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;

/**
 * The loss and the gradients, summed over some rows. They are on the heap, since Spark drops
 * partial results without closing them.
 */
final class Sums implements Serializable {
  @Serial private static final long serialVersionUID = 1;

  static final Sums NONE = new Sums(0, new double[0][]);

  final long rows;
  final double[][] values;

  private Sums(long rows, double[][] values) {
    this.rows = rows;
    this.values = values;
  }

  static Sums ofMeans(int rows, List<NDArray> means) {
    double[][] values = means.stream().map(NDArray::toDoubleArray).toArray(double[][]::new);
    for (double[] mean : values) {
      Arrays.setAll(mean, i -> mean[i] * rows);
    }
    return new Sums(rows, values);
  }

  Sums plus(Sums other) {
    if (rows == 0 || other.rows == 0) {
      return rows == 0 ? other : this;
    }
    double[][] totals = new double[values.length][];
    for (int i = 0; i < totals.length; i++) {
      double[] left = values[i];
      double[] right = other.values[i];
      totals[i] = new double[left.length];
      Arrays.setAll(totals[i], j -> left[j] + right[j]);
    }
    return new Sums(rows + other.rows, totals);
  }
}
