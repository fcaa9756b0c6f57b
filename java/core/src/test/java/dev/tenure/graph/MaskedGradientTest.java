package dev.tenure.graph;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tenure.DType;
import dev.tenure.Device;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.NoLeaks;
import dev.tenure.Shape;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** What a mask leaves out adds nothing to a sum of products, and what it keeps still shows. */
@ExtendWith(NoLeaks.class)
public class MaskedGradientTest {
  private static final double INF = Double.POSITIVE_INFINITY;

  private final Random random = new Random(1);

  @TempDir Path folder;

  /** Where the arrays lie. */
  protected Device device() {
    return Device.cpu();
  }

  private NDArray noise(long... shape) {
    return ND.array(device(), random.doubles(Shape.of(shape).size(), -2, 2).toArray(), shape)
        .astype(DType.FLOAT32);
  }

  private static ArrayFunction grad(UnaryOperator<NDArray> f) {
    return Transforms.grad(in -> List.of(f.apply(in.get(0)).square().sum()));
  }

  /** Of the three rows of data that {@code f} takes before its weights, it must ignore the last. */
  private void assertIgnoresLastRow(BinaryOperator<NDArray> f) throws IOException {
    NDArray clean = noise(3, 4);
    NDArray wild = ND.array(device(), new double[] {Double.NaN, INF, -INF, 1});
    NDArray spoiled = clean.copy().set("2", wild);
    NDArray weights = noise(4, 4).mul(0.25);
    List<UnaryOperator<UnaryOperator<NDArray>>> orders =
        List.of(g -> g, g -> w -> grad(g).call(w).get(0));
    for (var order : orders) {
      NDArray expected = grad(order.apply(w -> f.apply(clean, w))).call(weights).get(0);
      double size = expected.abs().max().toDouble();
      assertTrue(size > 0);
      for (NDArray got :
          Ways.results(grad(order.apply(w -> f.apply(spoiled, w))), weights, folder)) {
        assertArrayEquals(expected.toDoubleArray(), got.toDoubleArray(), 1e-5 * size);
      }
    }
  }

  private NDArray keep() {
    return ND.array(device(), new boolean[] {true, true, false});
  }

  @Test
  void aRowThatIsLeftOutOfAResultAddsNothing() throws IOException {
    List<BinaryOperator<NDArray>> layers =
        List.of(
            (x, w) -> x.matmul(w).tanh().matmul(w),
            (x, w) -> w.matmul(x.reshape(3, 4, 1)),
            (x, w) -> ND.einsum("jk, ij -> ik", List.of(w, x)),
            (x, w) -> x.reshape(3, 1, 2, 2).conv2d(w.reshape(4, 1, 2, 2), w.get("0"), 1, 1),
            (x, w) -> x.layerNorm(w.get("0"), w.get("1")),
            (x, w) -> x.matmul(w).rmsNorm(w.get("0")),
            (x, w) -> ND.scaledDotProductAttention(x, w, w));
    for (var layer : layers) {
      assertIgnoresLastRow(
          (x, w) -> ND.where(keep().reshape(3, 1), layer.apply(x, w).reshape(3, -1), 0));
    }
  }

  @Test
  void aKeyOrAValueThatAttentionHidesAddsNothing() throws IOException {
    NDArray added = ND.array(device(), new float[] {0, 0.5f, Float.NEGATIVE_INFINITY});
    for (NDArray mask : List.of(keep(), added)) {
      assertIgnoresLastRow((x, w) -> ND.scaledDotProductAttention(w, x.matmul(w), x, mask));
    }
    assertIgnoresLastRow(
        (x, w) -> ND.scaledDotProductAttention(x.matmul(w), x, x.matmul(w), null, true).get(":2"));
  }

  @Test
  void aValueThatAttentionSeesStillShows() {
    NDArray x = ND.zeros(device(), 3, 1);
    NDArray values = ND.array(device(), new double[] {1, 1, INF, 3, 1, Double.NaN}, 3, 2);
    assertArrayEquals(
        new double[] {1, 1, INF, 2, INF, Double.NaN},
        ND.scaledDotProductAttention(x, x, values, null, true).toDoubleArray(),
        1e-6);
  }

  /** Small integers, half of them zero, among which about {@code wild} are not finite. */
  private NDArray sprinkled(int wild, int rows, int columns) {
    double[] values =
        random.ints((long) rows * columns, -6, 6).mapToDouble(n -> n % 2 == 0 ? 0 : n).toArray();
    for (int i = 0; i < wild; i++) {
      values[random.nextInt(values.length)] =
          new double[] {INF, -INF, Double.NaN}[random.nextInt(3)];
    }
    return ND.array(device(), values, rows, columns).astype(DType.FLOAT32);
  }

  /** Multiplies with zero times anything as zero. */
  private static double[] plainly(NDArray a, NDArray b) {
    double[][] left = a.toNestedArray(double[][].class);
    double[][] right = b.toNestedArray(double[][].class);
    int n = right[0].length;
    double[] sums = new double[left.length * n];
    for (int i = 0; i < sums.length; i++) {
      for (int k = 0; k < right.length; k++) {
        double x = left[i / n][k];
        double y = right[k][i % n];
        sums[i] += x == 0 || y == 0 ? 0 : x * y;
      }
    }
    return sums;
  }

  @Test
  void everyTermWithoutAZeroStillShows() {
    // These give a thin product, packed weights, and a result that is larger than its operands.
    for (int[] sizes : new int[][] {{1, 5, 3}, {6, 7, 9}, {190, 2, 180}}) {
      for (int trial = 0; trial < 4; trial++) {
        NDArray cotangent = sprinkled(trial % 2 * 4, sizes[0], sizes[1]);
        NDArray weights = sprinkled(trial / 2 * 4, sizes[2], sizes[1]);
        NDArray x = ND.ones(device(), sizes[0], sizes[2]);
        ArrayFunction f = in -> List.of(in.get(0).matmul(weights));
        // What follows the product becomes its epilogue.
        ArrayFunction doubled = g -> List.of(Transforms.vjp(f, List.of(x), g).get(1).mul(2));
        double[] expected = plainly(cotangent.mul(2), weights.transpose());
        for (ArrayFunction way : List.of(doubled, Transforms.compile(doubled))) {
          assertArrayEquals(expected, way.call(cotangent).get(0).toDoubleArray(), 0.0);
        }
      }
    }
  }
}
