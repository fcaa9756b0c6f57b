package dev.tenure.graph;

import static dev.tenure.Checks.assertValues;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tenure.DType;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.NoLeaks;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** The determinant is a polynomial, so it has derivatives at every rank. */
@ExtendWith(NoLeaks.class)
class DeterminantGradientTest {
  private final Random random = new Random(1);

  @TempDir Path folder;

  private static ArrayFunction grad(UnaryOperator<NDArray> f) {
    return Transforms.grad(in -> List.of(f.apply(in.get(0)).sum()));
  }

  private static NDArray cofactors(NDArray x) {
    return grad(NDArray::det).call(x).get(0);
  }

  /** Laplace's expansion of a stack of matrices, which only multiplies and adds. */
  private static NDArray expansion(NDArray x) {
    int n = (int) x.dim(1);
    NDArray sum = x.get(":, 0, 0").mul(n == 1 ? 1 : 0);
    for (int j = 0; j < n && n > 1; j++) {
      int column = j;
      NDArray others = ND.array(IntStream.range(0, n).filter(k -> k != column).toArray());
      NDArray minor = expansion(x.get(":, 1:").take(others, 2));
      sum = sum.add(x.get(":, 0, " + j).mul(minor).mul(j % 2 == 0 ? 1 : -1));
    }
    return sum;
  }

  private NDArray integers(int rows, int columns) {
    return ND.array(
        random.ints((long) rows * columns, -3, 4).asDoubleStream().toArray(), rows, columns);
  }

  /** Matrices of each rank: exactly, and but for rounding. */
  private NDArray everyRank(int n) {
    List<NDArray> matrices = new ArrayList<>();
    for (int rank = 0; rank <= n; rank++) {
      for (int trial = 0; trial < 4; trial++) {
        NDArray product = integers(n, rank).matmul(integers(rank, n));
        matrices.addAll(List.of(product, product.mul(0.1)));
      }
      matrices.add(ND.eye(n).astype(DType.FLOAT64).mul(ND.arange(n).less(rank)));
    }
    return ND.stack(matrices);
  }

  @Test
  void firstAndSecondDerivativesAreThoseOfTheExpansion() throws IOException {
    for (int n = 1; n <= 4; n++) {
      NDArray x = everyRank(n);
      NDArray direction = integers(n, n);
      List<UnaryOperator<UnaryOperator<NDArray>>> orders =
          List.of(f -> f, f -> y -> grad(f).call(y).get(0).mul(direction));
      for (var order : orders) {
        double[] expected =
            grad(order.apply(DeterminantGradientTest::expansion)).call(x).get(0).toDoubleArray();
        for (NDArray got : Ways.results(grad(order.apply(NDArray::det)), x, folder)) {
          assertArrayEquals(expected, got.toDoubleArray(), 1e-8);
        }
      }
    }
  }

  @Test
  void theCofactorsOfALargeSingularMatrixAreItsMinors() {
    NDArray x = integers(24, 24).div(8);
    x.set("5", x.get("9"));
    double minor = x.take(allBut(5), 0).take(allBut(2), 1).det().toDouble();
    NDArray got = cofactors(x);
    assertEquals(1, -got.get("5, 2").toDouble() / minor, 1e-9);
    assertEquals(0, got.get("0, 2").toDouble() / minor, 1e-9);
  }

  private static NDArray allBut(int index) {
    return ND.array(IntStream.range(0, 24).filter(k -> k != index).toArray());
  }

  @Test
  void cofactorsNeedNeitherTheDeterminantNorTheInverseToBeInRange() {
    for (double scale : new double[] {1e200, 1e-200, 0x1p-1030}) {
      NDArray x = ND.array(new double[][] {{1, 2}, {3, 4}}).mul(scale);
      assertArrayEquals(
          new double[] {4, -3, -2, 1}, cofactors(x).div(scale).toDoubleArray(), 1e-11);
    }
    NDArray huge = ND.array(new double[][] {{1e200, 0, 0}, {0, 1e200, 0}, {0, 0, 0}});
    assertValues(cofactors(huge).abs(), 0, 0, 0, 0, 0, 0, 0, 0, Double.POSITIVE_INFINITY);
  }

  @Test
  void aSingularMatrixSpoilsOnlyItsOwnLogarithmAndTriangle() {
    NDArray x = ND.array(new double[][][] {{{2, 0}, {0, 4}}, {{1, 0}, {0, 0}}});
    NDArray all = grad(y -> y.slogdet().get(1)).call(x).get(0);
    assertValues(all.get("0").abs(), 0.5, 0, 0, 0.25);
    assertTrue(all.get("1").isnan().all().toBoolean());
    assertValues(grad(y -> y.slogdet().get(1).get("0")).call(x).get(0).get("1").abs(), 0, 0, 0, 0);
    assertValues(grad(y -> y.qr().get(0).get("0")).call(x).get(0).get("1").abs(), 0, 0, 0, 0);
    assertTrue(cofactors(x.mul(Double.NaN)).isnan().all().toBoolean());
  }
}
