package dev.tenure;

import static dev.tenure.Checks.assertArray;
import static dev.tenure.Checks.assertFails;
import static dev.tenure.Checks.assertMentions;
import static dev.tenure.Checks.assertValues;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tenure.internal.bridge.Native;
import dev.tenure.internal.bridge.Shortage;
import dev.tenure.memory.Memory;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** What Java adds to the operations. Their values are checked against NumPy in rust/conformance. */
@ExtendWith(NoLeaks.class)
class NDArrayTest {
  private static NDArray matrix() {
    return ND.array(new float[] {1, 2, 3, 4, 5, 6}, 2, 3);
  }

  @Test
  void everyPrimitiveArrayMakesTheRoundTrip() {
    assertArrayEquals(
        new boolean[] {true, false}, ND.array(new boolean[] {true, false}).toBooleanArray());
    assertArrayEquals(new byte[] {-128, 127}, ND.array(new byte[] {-128, 127}).toByteArray());
    assertArrayEquals(new short[] {-32768, 1}, ND.array(new short[] {-32768, 1}).toShortArray());
    assertArrayEquals(new int[] {65535}, ND.array(new char[] {65535}).toIntArray());
    assertArrayEquals(
        new int[] {Integer.MIN_VALUE}, ND.array(new int[] {Integer.MIN_VALUE}).toIntArray());
    assertArrayEquals(
        new long[] {Long.MAX_VALUE}, ND.array(new long[] {Long.MAX_VALUE}).toLongArray());
    assertArrayEquals(
        new float[] {-0f, Float.NaN}, ND.array(new float[] {-0f, Float.NaN}).toFloatArray());
    assertArrayEquals(new double[] {0.1}, ND.array(new double[] {0.1}).toDoubleArray());
  }

  @Test
  void largeCopiesCrossInPiecesWithCastsAndStrides() {
    int[] data = IntStream.range(0, 300_001).toArray();
    NDArray array = ND.array(data);
    assertArrayEquals(data, array.toIntArray());
    assertArrayEquals(
        IntStream.of(data).mapToDouble(i -> 300_000 - i).toArray(),
        array.get("::-1").toDoubleArray());
  }

  @Test
  void dtypesAgreeWithTheNativeOnesInNameAndSize() {
    for (DType dtype : DType.values()) {
      long before = Memory.stats().liveBytes();
      assertEquals(dtype, ND.ones(dtype, 3).dtype());
      assertEquals(3L * dtype.itemSize(), Memory.stats().liveBytes() - before);
      assertEquals(
          "array([], dtype=" + dtype.name().toLowerCase(Locale.ROOT) + ")",
          ND.zeros(dtype, 0).toString());
    }
  }

  @Test
  void factoriesFollowTheTypeOfTheirNumbers() {
    assertArray(ND.zeros(), DType.FLOAT32, Shape.of(), 0);
    assertArray(ND.full(Shape.of(2), 1.5), DType.FLOAT32, Shape.of(2), 1.5, 1.5);
    assertArray(ND.full(Shape.of(1), 7), DType.INT64, Shape.of(1), 7);
    assertArray(ND.arange(3), DType.INT64, Shape.of(3), 0, 1, 2);
    assertArray(ND.arange(1, 2, 0.5), DType.FLOAT32, Shape.of(2), 1, 1.5);
    assertArray(ND.scalar(2), DType.INT32, Shape.of(), 2);
    assertArray(ND.scalar(2.0), DType.FLOAT64, Shape.of(), 2);
    assertArray(ND.array(new long[] {4}, Shape.of()), DType.INT64, Shape.of(), 4);
  }

  @Test
  void numbersAreWeakOnEitherSide() {
    assertArray(matrix().get("0").mul(0.5), DType.FLOAT32, Shape.of(3), 0.5, 1, 1.5);
    assertArray(ND.sub(1, ND.array(new byte[] {3})), DType.INT8, Shape.of(1), -2);
    assertArray(
        ND.where(matrix().get("0").greater(1), 1, 0.5), DType.FLOAT64, Shape.of(3), 0.5, 1, 1);
  }

  @Test
  void reductionsTellNoAxesFromAnEmptyList() {
    assertArray(matrix().sum(), DType.FLOAT32, Shape.of(), 21);
    assertArray(matrix().sum(true), DType.FLOAT32, Shape.of(1, 1), 21);
    assertArray(matrix().sum(-1), DType.FLOAT32, Shape.of(2), 6, 15);
    assertArray(matrix().sum(new int[0], false), DType.FLOAT32, Shape.of(2, 3), 1, 2, 3, 4, 5, 6);
  }

  @Test
  void sizesAreNotLimitedToAnInt() {
    NDArray huge = ND.arange(3).broadcastTo(3_000_000_000L, 3);
    assertEquals(9_000_000_000L, huge.size());
    assertValues(huge.get("2999999999"), 0, 1, 2);
    assertMentions(huge.toString(), "...", "shape=(3000000000, 3)");
    assertFails(ShapeException.class, huge::toLongArray, "copyTo");
  }

  @Test
  void aChangeReachesOneArrayAlone() {
    NDArray original = matrix();
    NDArray view = original.transpose();
    assertSame(original, original.set("0, ::2", 0));
    view.set(new Index[] {Index.at(-1)}, ND.array(new int[] {8, 9}));
    assertValues(original, 0, 2, 0, 4, 5, 6);
    assertValues(view, 1, 4, 2, 5, 8, 9);

    NDArray copy = ND.zeros(2, 3).assign(original);
    original.assign(ND.scalar(7));
    assertValues(copy, 0, 2, 0, 4, 5, 6);
    assertArray(original, DType.FLOAT32, Shape.of(2, 3), 7, 7, 7, 7, 7, 7);
  }

  @Test
  void anUnsharedArrayChangesInPlace() {
    NDArray array = ND.zeros(1000);
    Memory.resetPeak();
    array.set("5", 1.0);
    assertEquals(4000, Memory.stats().peakBytes());
  }

  @Test
  void aViewOutlivesItsSource() {
    NDArray source = matrix();
    NDArray view = source.get(":, 1");
    assertEquals(24, Memory.stats().liveBytes());
    source.close();
    assertValues(view, 2, 5);
  }

  @Test
  void singleElementsAreReadWithChecks() {
    assertEquals(Long.MAX_VALUE, ND.scalar(Long.MAX_VALUE).toLong());
    assertEquals(-2, ND.array(new double[] {-2.9}, 1, 1).toLong());
    assertTrue(ND.scalar(0.1).toBoolean());
    assertFails(ShapeException.class, () -> matrix().toDouble(), "(2, 3)");
    assertFails(ArgumentException.class, () -> ND.scalar(Double.NaN).toLong(), "NaN");
    assertFails(
        ArgumentException.class,
        () -> ND.scalar(-1L).astype(DType.UINT64).toLong(),
        "18446744073709551615");
  }

  @Test
  void mistakesThrowTypedErrorsThatNameThem() {
    NDArray x = matrix();
    assertFails(
        ShapeException.class,
        () -> x.matmul(x),
        "matmul: cannot multiply (2, 3) by (2, 3)",
        "Transpose");
    assertFails(
        ShapeException.class, () -> x.floorDivide(ND.ones(2)), "floorDivide", "(2, 3)", "(2,)");
    assertFails(ShapeException.class, () -> ND.array(new int[3], 2, 2), "(2, 2)", "3");
    assertFails(ShapeException.class, () -> x.assign(ND.ones(4)), "(4,)");
    assertFails(ShapeException.class, () -> x.dim(2), "axis 2");
    assertFails(DTypeException.class, () -> x.take(x, 0), "float32");
    assertFails(IndexException.class, () -> x.get("2"), "index 2");
    assertFails(ArgumentException.class, () -> ND.concat(List.of()), "at least one");
    assertFails(DeviceException.class, () -> x.to(Device.cuda(99)), "cuda:99");
    assertFails(ArgumentException.class, () -> Tenure.setThreads(0), "threads");
    assertFails(NullPointerException.class, () -> x.add((NDArray) null), "operand");
    assertValues(x, 1, 2, 3, 4, 5, 6);
  }

  @Test
  void absurdShapesFailAtOnce() {
    assertFails(ShapeException.class, () -> ND.zeros(-1), "negative");
    assertFails(ShapeException.class, () -> ND.zeros(1L << 40, 1L << 40), "too many");
    assertFails(ShapeException.class, () -> ND.zeros(0, Long.MAX_VALUE, 2), "too many");
    assertFails(ShapeException.class, () -> Shape.of(1L << 32, 1L << 32), "too many");
    assertFails(ShapeException.class, () -> ND.zeros(new long[65]), "64 axes");
    assertFails(ShapeException.class, () -> ND.arange(Long.MIN_VALUE, Long.MAX_VALUE), "too many");
    assertFails(OutOfNativeMemoryException.class, () -> ND.zeros(1L << 50), "limit");
  }

  @Test
  void everyMethodOfAClosedArrayThrows() throws Exception {
    NDArray closed = matrix().named("hidden");
    closed.close();
    closed.close();
    assertEquals("array 'hidden' (2, 3) <closed>", closed.toString());
    for (Method method : Samples.publicMethods(NDArray.class)) {
      if (!Set.of("close", "isClosed", "toString").contains(method.getName())) {
        Object[] arguments = Samples.argumentsFor(method);
        Throwable thrown =
            assertThrows(
                InvocationTargetException.class,
                () -> method.invoke(closed, arguments),
                method::toString);
        assertInstanceOf(ClosedResourceException.class, thrown.getCause(), method::toString);
      }
    }
  }

  @Test
  void aSeedGivesTheSameDrawsOnAnyNumberOfThreads() {
    int threads = Tenure.threads();
    float[] expected = Generator.of(1).normal(100_000).toFloatArray();
    try {
      Tenure.setThreads(threads + 3);
      Generator again = Generator.of(1);
      assertArrayEquals(expected, again.normal(100_000).toFloatArray());
      assertNotEquals(expected[0], again.normal(1).toFloatArray()[0]);
    } finally {
      Tenure.setThreads(threads);
    }
  }

  @Test
  void madeUpIdsAndWordsOnlyThrow() {
    Random random = new Random(1);
    NDArray array = matrix();
    long[] pool = {
      0,
      1,
      2,
      3,
      -1,
      12,
      Long.MIN_VALUE,
      Long.MAX_VALUE,
      array.id(),
      Generator.of(1).id(),
      array.id() + 1
    };
    int thrown = 0;
    for (int i = 0; i < 50_000; i++) {
      long[] words =
          random.ints(random.nextInt(8), 0, pool.length).mapToLong(n -> pool[n]).toArray();
      try {
        Native.free(
            Native.callMany(
                random.nextInt(-1, 250), pool[i % pool.length], words, random.nextInt(-1, 9)));
      } catch (TenureException | Shortage expected) {
        assertNotEquals(TenureException.class, expected.getClass(), expected::getMessage);
        thrown++;
      }
    }
    assertTrue(thrown > 0 && thrown < 50_000);
  }
}
