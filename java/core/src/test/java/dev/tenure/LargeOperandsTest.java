package dev.tenure;

import static dev.tenure.DType.BFLOAT16;
import static dev.tenure.DType.FLOAT16;
import static dev.tenure.DType.FLOAT32;
import static dev.tenure.DType.FLOAT64;
import static dev.tenure.DType.INT16;
import static dev.tenure.DType.INT32;
import static dev.tenure.DType.INT64;
import static dev.tenure.DType.INT8;
import static dev.tenure.DType.UINT8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tenure.graph.Transforms;
import dev.tenure.memory.Memory;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.BinaryOperator;
import java.util.function.IntToDoubleFunction;
import java.util.function.ToDoubleFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Operands large enough for the kernels' quick ways, against plain loops. The elements are small
 * whole numbers, so that sums in any order are exact.
 */
@ExtendWith(NoLeaks.class)
class LargeOperandsTest {
  private static final int[][] SHAPES = {
    {4201, 2}, {9001, 3}, {700, 24}, {333, 37}, {9, 1301}, {3, 5003}
  };

  private final SplittableRandom random = new SplittableRandom(1);

  private NDArray whole(int bound, long... shape) {
    return ND.array(
        random.ints(Shape.of(shape).size(), -bound, bound + 1).asDoubleStream().toArray(), shape);
  }

  private static void assertEach(
      NDArray found, IntToDoubleFunction expected, double tolerance, String what) {
    double[] wanted = IntStream.range(0, (int) found.size()).mapToDouble(expected).toArray();
    assertArrayEquals(wanted, found.toDoubleArray(), tolerance, what + " " + found.shape());
  }

  /** Checks a reduction along each axis of a matrix, given what it makes of one line. */
  private static void assertLines(
      NDArray x, AlongAxis found, ToDoubleFunction<double[]> expected, String what) {
    for (int axis = 0; axis < 2; axis++) {
      double[][] lines = (axis == 0 ? x.transpose() : x).toNestedArray(double[][].class);
      assertEach(
          found.of(x, axis), n -> expected.applyAsDouble(lines[n]), 1e-9, what + " along " + axis);
    }
  }

  private interface AlongAxis {
    NDArray of(NDArray x, int axis);
  }

  @Test
  void reductionsAgreeAlongEitherAxis() {
    for (int[] shape : SHAPES) {
      NDArray x = whole(50, shape[0], shape[1]);
      for (DType dtype : List.of(FLOAT32, FLOAT64, INT32, INT8)) {
        assertLines(
            x, (a, axis) -> a.astype(dtype).sum(axis), line -> Arrays.stream(line).sum(), "sum");
        assertLines(
            x, (a, axis) -> a.astype(dtype).max(axis), line -> line[firstGreatest(line)], "max");
        assertLines(
            x,
            (a, axis) -> a.astype(dtype).argmax(axis),
            LargeOperandsTest::firstGreatest,
            "argmax");
        assertLines(
            x,
            (a, axis) -> a.astype(dtype).cumulativeSum(axis).astype(FLOAT64).sum(axis),
            line ->
                IntStream.range(0, line.length).mapToDouble(i -> line[i] * (line.length - i)).sum(),
            "scan");
      }
      assertLines(x, (a, axis) -> a.norm(axis), line -> Math.sqrt(squares(line)), "norm");
      assertLines(
          x,
          (a, axis) -> a.vecdot(a.add(1), axis),
          line -> squares(line) + Arrays.stream(line).sum(),
          "vecdot");
      assertLines(
          x,
          (a, axis) -> a.variance(axis),
          line ->
              squares(line) / line.length - Math.pow(Arrays.stream(line).sum() / line.length, 2),
          "variance");

      NDArray gaps = ND.where(x.equal(50), Double.NaN, x);
      assertLines(
          gaps,
          (a, axis) -> a.nansum(axis),
          line -> Arrays.stream(line).filter(Double::isFinite).sum(),
          "nansum");
      assertLines(
          gaps, (a, axis) -> a.argmax(axis), LargeOperandsTest::firstGreatest, "argmax with NaN");
    }
  }

  private static double squares(double[] line) {
    return Arrays.stream(line).map(x -> x * x).sum();
  }

  private static int firstGreatest(double[] line) {
    return IntStream.range(0, line.length)
        .reduce(0, (best, i) -> Double.compare(line[i], line[best]) > 0 ? i : best);
  }

  @Test
  void fusedStepsGiveWhatTheyDoOneByOne() {
    NDArray x =
        whole(1000, 601, 503)
            .div(7)
            .set("::9, ::5", Double.NaN)
            .set("::7, 3", Double.NEGATIVE_INFINITY);
    NDArray row = whole(100, 503);
    List<UnaryOperator<NDArray>> operations =
        List.of(
            a -> a.clip(-3, 40),
            a -> a.clip(row, row.add(20)),
            a -> a.round(1),
            NDArray::isinf,
            NDArray::isfinite,
            NDArray::signbit,
            a -> a.isclose(row, 0.1, 1, true),
            a -> a.isclose(2.0, 0.5));
    for (DType dtype : List.of(FLOAT64, FLOAT32, FLOAT16)) {
      for (UnaryOperator<NDArray> operation : operations) {
        // A reversed view is not fused.
        NDArray apart = operation.apply(x.astype(dtype).flip(0)).flip(0);
        assertArrayEquals(apart.toDoubleArray(), operation.apply(x.astype(dtype)).toDoubleArray());
      }
    }
  }

  @Test
  void quantilesAreThoseOfTheSortedElements() {
    NDArray ramp = ND.arange(FLOAT64, 20_000);
    for (NDArray x :
        List.of(
            whole(1 << 20, 20_001), whole(1, 20_000), ramp, ramp.remainder(141), whole(9, 512))) {
      double[] sorted = Arrays.stream(x.toDoubleArray()).sorted().toArray();
      assertEquals(
          (sorted[sorted.length / 2] + sorted[(sorted.length - 1) / 2]) / 2, x.median().toDouble());
      double[] q = {0, 0.001, 0.73, 1};
      assertEach(
          x.quantile(ND.array(q), new int[] {0}, false, "higher"),
          n -> sorted[(int) Math.ceil(q[n] * (sorted.length - 1))],
          0,
          "quantile");
      assertTrue(Double.isNaN(x.copy().setDouble(17, Double.NaN).median().toDouble()));
    }
  }

  @Test
  void wideKeysSortStablyThoughTheyDifferInLowBitsAlone() {
    for (int length : new int[] {300, 5000, 70_001}) {
      long[] keys =
          random.longs(length, 0, 40).map(high -> (high << 57) + random.nextInt(50)).toArray();
      Integer[] order =
          IntStream.range(0, length)
              .boxed()
              .sorted(Comparator.comparingLong(i -> keys[i]))
              .toArray(Integer[]::new);
      assertEach(ND.array(keys).argsort(), n -> order[n], 0, "argsort");
      assertArrayEquals(
          Arrays.stream(keys).sorted().toArray(), ND.array(keys).sort().toLongArray());
    }
  }

  @Test
  void masksOfAnyDensityPickAndWrite() {
    for (int bar : new int[] {-101, -98, 0, 98, 100}) {
      NDArray x = whole(100, 301, 1003);
      NDArray mask = x.greater(bar);
      double[] values = x.toDoubleArray();
      assertArrayEquals(
          Arrays.stream(values).filter(v -> v > bar).toArray(), x.get(mask).toDoubleArray());
      List<NDArray> places = mask.nonzero();
      assertArrayEquals(
          IntStream.range(0, values.length).filter(i -> values[i] > bar).toArray(),
          places.get(0).mul(1003).add(places.get(1)).toIntArray());
      assertEach(x.copy().set(mask, 7), n -> values[n] > bar ? 7 : values[n], 0, "one value");
      assertEach(
          x.copy().set(mask, x.get(mask).add(1)),
          n -> values[n] + (values[n] > bar ? 1 : 0),
          0,
          "values");
      assertEach(
          x.astype(INT64).isin(ND.arange(bar, 100, 3)),
          n -> values[n] >= bar && values[n] < 100 && (values[n] - bar) % 3 == 0 ? 1 : 0,
          0,
          "isin");
    }
  }

  @Test
  void paddingAndTrianglesAreThoseOfSmallArrays() {
    NDArray x = whole(100, 5, 41, 53);
    for (String mode : List.of("constant", "edge", "reflect", "symmetric", "wrap")) {
      int[] widths = {0, 0, 2, 50, 3, 1};
      NDArray apart = ND.concat(x.split(5).stream().map(part -> part.pad(widths, mode)).toList());
      assertArrayEquals(apart.toDoubleArray(), x.pad(widths, mode).toDoubleArray(), mode);
    }
    assertEach(ND.ones(150, 700).triu(-3), n -> n % 700 - n / 700 >= -3 ? 1 : 0, 0, "triu");
  }

  @Test
  void productsOfNarrowAndSlenderOperandsAgreeInEveryLayout() {
    int[][] sizes = {
      {1, 403, 131},
      {131, 403, 1},
      {3, 45, 30},
      {30, 1100, 2},
      {50, 403, 70},
      {1001, 3, 3},
      {3, 1001, 4}
    };
    for (int[] size : sizes) {
      NDArray a = whole(1, size[0], size[1]);
      NDArray b = whole(1, size[1], size[2]);
      double[][] left = a.toNestedArray(double[][].class);
      double[][] right = b.toNestedArray(double[][].class);
      NDArray exact =
          ND.array(
              IntStream.range(0, size[0] * size[2])
                  .mapToDouble(
                      n ->
                          IntStream.range(0, size[1])
                              .mapToDouble(k -> left[n / size[2]][k] * right[k][n % size[2]])
                              .sum())
                  .toArray());
      for (DType dtype : List.of(FLOAT64, FLOAT32, BFLOAT16, FLOAT16, INT8, UINT8, INT16, INT32)) {
        double[] expected = exact.astype(INT64).astype(dtype).toDoubleArray();
        for (int layout = 0; layout < 4; layout++) {
          NDArray x = laidOut(a, dtype, layout % 2 == 1);
          NDArray y = laidOut(b, dtype, layout / 2 == 1);
          BinaryOperator<NDArray> compiled =
              (p, q) -> Transforms.compile(in -> List.of(in.get(0).matmul(q))).call(p).get(0);
          for (NDArray product : List.of(x.matmul(y), compiled.apply(x, y))) {
            assertArrayEquals(
                expected, product.toDoubleArray(), 1e-9, dtype + Arrays.toString(size) + layout);
          }
        }
      }
    }
  }

  private static NDArray laidOut(NDArray x, DType dtype, boolean byColumns) {
    NDArray cast = x.astype(INT64).astype(dtype);
    return byColumns ? cast.transpose().copy().transpose() : cast;
  }

  @Test
  void aNarrowWeightIsNeverHeldWider() {
    for (DType dtype : List.of(BFLOAT16, FLOAT16, INT8)) {
      NDArray weight = ND.ones(dtype, 1024, 1024);
      for (long rows : new long[] {1, 16}) {
        NDArray x = ND.ones(dtype, rows, 1024);
        var layer = Transforms.compile(in -> List.of(in.get(0).matmul(weight.transpose())));
        long before = Memory.stats().liveBytes();
        Memory.resetPeak();
        x.matmul(weight.transpose());
        layer.call(x);
        assertTrue(Memory.stats().peakBytes() - before < 1 << 19, dtype + " " + rows);
      }
    }
  }
}
