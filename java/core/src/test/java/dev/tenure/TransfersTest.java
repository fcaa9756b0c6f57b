package dev.tenure;

import static dev.tenure.Checks.assertArray;
import static dev.tenure.Checks.assertFails;
import static dev.tenure.Checks.assertValues;
import static java.nio.ByteOrder.BIG_ENDIAN;
import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.tenure.memory.Memory;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Nested arrays and lists, buffers, and ranges. */
@ExtendWith(NoLeaks.class)
class TransfersTest {
  @Test
  void nestedDataGivesItsShapeAndType() {
    assertArray(
        ND.array(new float[][] {{1, 2}, {3, 4}}), DType.FLOAT32, Shape.of(2, 2), 1, 2, 3, 4);
    assertArray(ND.array(new char[][][] {{{'a'}}}), DType.UINT16, Shape.of(1, 1, 1), 97);
    assertArray(ND.array(new boolean[][] {{true, false}}), DType.BOOL, Shape.of(1, 2), 1, 0);
    assertArray(ND.array(new Short[] {-1, 2}), DType.INT16, Shape.of(2), -1, 2);
    assertArray(ND.array(List.of(new long[] {1}, List.of(2L))), DType.INT64, Shape.of(2, 1), 1, 2);
    assertArray(ND.array(List.of(0.1)), DType.FLOAT64, Shape.of(1), 0.1);
  }

  @Test
  void emptyDataKeepsWhatItsClassTells() {
    assertArray(ND.array(new int[2][0]), DType.INT32, Shape.of(2, 0));
    assertArray(ND.array(new byte[0][][]), DType.INT8, Shape.of(0, 0, 0));
    assertArray(ND.array(List.of(List.of())), DType.FLOAT32, Shape.of(1, 0));
  }

  @Test
  void aBadItemIsNamedByItsPath() {
    assertFails(
        ShapeException.class,
        () -> ND.array(new int[][][] {{{1}, {2}}, {{3}, {4, 5}}}),
        "data[1][1] has length 2, but data[0][0] has length 1");
    assertFails(ShapeException.class, () -> ND.array(List.of(List.of(1), 2)), "data[1] is of type");
    assertFails(ShapeException.class, () -> ND.array(List.of(1, List.of(2))), "data[1] is a row");
    assertFails(
        ShapeException.class,
        () -> ND.array(List.of(new int[][] {{1}}, new int[] {2})),
        "data[1][0] is of type int");
    assertFails(
        ArgumentException.class, () -> ND.array(new int[][] {{1}, null}), "data[1] is null");
    assertFails(ArgumentException.class, () -> ND.array(new int[1][]), "data[0] is null");
    assertFails(
        DTypeException.class,
        () -> ND.array(List.of(List.of(1, 2.5))),
        "data[0][1] is of type double, but data[0][0] is of type int");
    assertFails(
        DTypeException.class, () -> ND.array(List.of(new int[1], new long[1])), "data[1][0]");
    assertFails(DTypeException.class, () -> ND.array(List.of("1")), "data[0]", "String");
    Object[] endless = new Object[1];
    endless[0] = endless;
    assertFails(ShapeException.class, () -> ND.array(endless), "64");
  }

  @Test
  void rowsThatStraddlePiecesCrossBothWays() {
    int[][] rows = new int[7][];
    Arrays.setAll(rows, i -> IntStream.range(i * 9001, (i + 1) * 9001).toArray());
    assertArrayEquals(IntStream.range(0, 7 * 9001).toArray(), ND.array(rows).toIntArray());
    assertArrayEquals(rows, ND.arange(7 * 9001).reshape(7, -1).toNestedArray(int[][].class));
  }

  @Test
  void nestedArraysAndListsComeOutOfViews() {
    NDArray x = ND.arange(6).reshape(2, 3).transpose();
    assertArrayEquals(new float[][] {{0, 3}, {1, 4}, {2, 5}}, x.toNestedArray(float[][].class));
    assertArrayEquals(new boolean[] {false, true}, x.get("0").toNestedArray(boolean[].class));
    assertArrayEquals(new int[2][0][3], ND.zeros(2, 0, 3).toNestedArray(int[][][].class));
    assertEquals(List.of(List.of(0L, 3L), List.of(1L, 4L), List.of(2L, 5L)), x.toList());
    assertEquals(List.of(0.0, 1.5), x.get("0").div(2).toList());
    assertEquals(List.of(false, true), x.get("0").greater(0).toList());
    assertEquals(
        List.of(new BigInteger("18446744073709551615")),
        ND.array(new long[] {-1}).astype(DType.UINT64).toList());
    assertFails(ShapeException.class, () -> x.toNestedArray(int[].class), "needs int[][]");
    assertFails(DTypeException.class, () -> x.toNestedArray(Long[][].class), "Long[][]");
    assertFails(ShapeException.class, () -> ND.scalar(1).toList(), "rank 0");
    assertFails(ShapeException.class, () -> ND.zeros(1L << 20, 1L << 20, 0).toList(), "too large");
  }

  private static List<ByteBuffer> everyKindOfBuffer(int bytes) {
    List<ByteBuffer> buffers = new ArrayList<>();
    for (ByteOrder order : List.of(LITTLE_ENDIAN, BIG_ENDIAN)) {
      buffers.add(ByteBuffer.allocate(bytes).order(order));
      buffers.add(ByteBuffer.allocateDirect(bytes).order(order));
    }
    return buffers;
  }

  @Test
  void buffersAreReadFromTheirPositionAndNeverMoved() {
    int count = 20_001;
    double[] expected = IntStream.range(0, count).asDoubleStream().toArray();
    for (ByteBuffer bytes : everyKindOfBuffer(3 + 8 * count + 5)) {
      bytes.position(3).limit(3 + 8 * count).asDoubleBuffer().put(expected);
      NDArray raw = ND.fromBytes(bytes.asReadOnlyBuffer().order(bytes.order()), DType.FLOAT64);
      DoubleBuffer typed = bytes.asDoubleBuffer().position(count - 2);
      NDArray tail = ND.fromBuffer(typed, 2, 1);
      bytes.putDouble(3, -1);
      assertArray(raw, DType.FLOAT64, Shape.of(count), expected);
      assertArray(tail, DType.FLOAT64, Shape.of(2, 1), count - 2, count - 1);
      assertEquals(List.of(3, count - 2), List.of(bytes.position(), typed.position()));
    }
    assertArray(ND.fromBuffer(CharBuffer.wrap("a"), Shape.of()), DType.UINT16, Shape.of(), 97);
  }

  @Test
  void bytesCarryTheDtypesThatJavaLacks() {
    for (ByteBuffer bytes : everyKindOfBuffer(2)) {
      bytes.putShort(0, (short) 0xC100);
      assertValues(ND.fromBytes(bytes, DType.FLOAT16), -2.5);
      assertValues(ND.fromBytes(bytes, DType.BFLOAT16), -8);
      assertValues(ND.fromBytes(bytes, DType.UINT16), 0xC100);
      ND.scalar(1.0).astype(DType.FLOAT16).copyTo(bytes);
      assertEquals(0x3C00, bytes.getShort());
    }
    NDArray flags = ND.fromBytes(ByteBuffer.wrap(new byte[] {0, 2, -1}), DType.BOOL);
    assertArrayEquals(new byte[] {0, 1, 1}, flags.toByteBuffer().array());
    assertArrayEquals(new byte[] {2, 1, 0, 0}, ND.scalar(0x0102).toByteBuffer().array());
  }

  @Test
  void aTargetIsWrittenOnlyWhereAsked() {
    NDArray x = ND.arange(1, 5).get("::-1");
    float[] floats = new float[6];
    x.copyTo(FloatBuffer.wrap(floats).position(1));
    assertArrayEquals(new float[] {0, 4, 3, 2, 1, 0}, floats);
    x.copyTo(2, FloatBuffer.wrap(floats, 0, 2));
    x.copyTo(1, floats, 5, 1);
    assertArrayEquals(new float[] {2, 1, 3, 2, 1, 3}, floats);
    x.copyTo(floats);
    assertArrayEquals(new float[] {4, 3, 2, 1, 1, 3}, floats);
  }

  @Test
  void sizesThatDoNotFitAreRefused() {
    NDArray x = ND.arange(4);
    IntBuffer three = IntBuffer.allocate(3);
    assertFails(ShapeException.class, () -> ND.fromBuffer(three, 2, 2), "(2, 2)", "has 3");
    assertFails(
        ShapeException.class, () -> ND.fromBytes(ByteBuffer.allocate(3), DType.INT16), "3 remain");
    assertFails(ShapeException.class, () -> x.copyTo(three), "room for 3");
    assertFails(ShapeException.class, () -> x.copyTo(new int[3]), "room for 3");
    assertFails(ArgumentException.class, () -> x.copyTo(0, three.asReadOnlyBuffer()), "read-only");
    for (long start : new long[] {-1, 2, Long.MAX_VALUE, Long.MIN_VALUE}) {
      assertFails(IndexException.class, () -> x.copyTo(start, three), "from " + start);
      assertFails(IndexException.class, () -> x.copyFrom(start, three), "from " + start);
    }
    assertFails(
        IndexException.class, () -> x.copyFrom(0, new int[3], Integer.MAX_VALUE, 1), "source of 3");
    assertValues(x, 0, 1, 2, 3);
  }

  @Test
  void writingARangeChangesOneArray() {
    NDArray x = ND.array(new float[] {0, 1, 2, 3, 4, 5}, 2, 3);
    NDArray transposed = x.transpose();
    NDArray row = x.get("1");
    x.copyFrom(2, new long[] {7, 8, 9}, 1, 2);
    transposed.copyFrom(1, DoubleBuffer.wrap(new double[] {-1, -2}));
    assertValues(x, 0, 1, 8, 9, 4, 5);
    assertValues(transposed, 0, -1, -2, 4, 2, 5);
    // It is now the only user of the old storage, so it is written in place, at its offset.
    long before = Memory.stats().liveBytes();
    assertValues(row.copyFrom(2, new boolean[] {true}, 0, 1), 3, 4, 1);
    assertEquals(before, Memory.stats().liveBytes());
    assertValues(row.broadcastTo(2, 3).copyFrom(0, new int[1], 0, 1), 0, 4, 1, 3, 4, 1);
  }

  @Test
  void rangesAreReadPastTheReachOfAnInt() {
    NDArray huge = ND.arange(5).broadcastTo(1L << 31, 5);
    int[] found = new int[3];
    huge.copyTo(5L * (1L << 30) + 4, found, 0, 3);
    assertArrayEquals(new int[] {4, 0, 1}, found);
    huge.copyTo(huge.size() - 3, IntBuffer.wrap(found));
    assertArrayEquals(new int[] {2, 3, 4}, found);
    assertFails(ShapeException.class, huge::toByteBuffer, "copyTo");
  }

  @Test
  @Tag("stress")
  void rangesAreWrittenPastTheReachOfAnInt() {
    long edge = 1L << 31;
    NDArray huge = ND.zeros(DType.INT8, edge + 4).copyFrom(edge - 1, new byte[] {1, 2, 3}, 0, 3);
    assertValues(huge.get("-6:"), 0, 1, 2, 3, 0, 0);
  }
}
