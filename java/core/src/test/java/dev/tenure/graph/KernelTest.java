package dev.tenure.graph;

import static dev.tenure.Checks.assertArray;
import static dev.tenure.Checks.assertFails;
import static dev.tenure.Checks.assertValues;
import static dev.tenure.graph.Transforms.compile;
import static dev.tenure.graph.Transforms.grad;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tenure.ArgumentException;
import dev.tenure.ArraySpec;
import dev.tenure.ClosedResourceException;
import dev.tenure.DType;
import dev.tenure.DTypeException;
import dev.tenure.IndexException;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.NoLeaks;
import dev.tenure.OutOfNativeMemoryException;
import dev.tenure.Shape;
import dev.tenure.TraceException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** What a kernel can do with its elements, and what it cannot. */
@ExtendWith(NoLeaks.class)
class KernelTest {
  private static Operator like(Operator.Kernel kernel) {
    return Operator.named("probe").outputs(in -> in).kernel(kernel).build();
  }

  private static NDArray fill(DType dtype, long size, Consumer<Elements> kernel) {
    return like((in, out, scratch) -> kernel.accept(out.get(0))).call(ND.zeros(dtype, size)).get(0);
  }

  @Test
  void everyAccessorServesEveryRealDType() {
    for (DType dtype : DType.values()) {
      if (dtype.isComplex()) {
        assertFails(DTypeException.class, () -> fill(dtype, 1, y -> {}), "probe", "complex");
        continue;
      }
      NDArray x = ND.array(new long[] {0, 1, 100}).astype(dtype);
      double[] expected = x.toDoubleArray();
      Operator.Kernel[] copies = {
        (in, out, room) ->
            LongStream.range(0, 3).forEach(i -> out.get(0).setFloat(i, in.get(0).getFloat(i))),
        (in, out, room) ->
            LongStream.range(0, 3).forEach(i -> out.get(0).setDouble(i, in.get(0).getDouble(i))),
        (in, out, room) ->
            LongStream.range(0, 3).forEach(i -> out.get(0).setLong(i, in.get(0).getLong(i))),
        (in, out, room) -> {
          float[] floats = new float[5];
          double[] doubles = new double[5];
          in.get(0).copyTo(1, floats, 3, 2);
          out.get(0).copyFrom(1, floats, 3, 1);
          in.get(0).copyTo(1, doubles, 2, 2);
          out.get(0).copyFrom(2, doubles, 3, 1);
        },
        (in, out, room) -> {
          long[] longs = new long[5];
          int[] ints = new int[5];
          in.get(0).copyTo(1, longs, 3, 2);
          out.get(0).copyFrom(1, longs, 3, 1);
          in.get(0).copyTo(1, ints, 2, 2);
          out.get(0).copyFrom(2, ints, 3, 1);
        },
        (in, out, room) -> {
          byte[] bytes = new byte[5];
          in.get(0).copyTo(1, bytes, 3, 2);
          out.get(0).copyFrom(1, bytes, 3, 2);
        }
      };
      for (Operator.Kernel copy : copies) {
        assertArray(like(copy).call(x).get(0), dtype, Shape.of(3), expected);
      }
    }
  }

  @Test
  void conversionsAreJavasCasts() {
    assertValues(fill(DType.INT8, 1, y -> y.setLong(0, 200)), -56);
    assertValues(fill(DType.INT32, 1, y -> y.setDouble(0, -2.9)), -2);
    assertValues(fill(DType.UINT64, 1, y -> y.setDouble(0, 0x1.8p63)), 0x1.8p63);
    assertValues(
        fill(DType.BOOL, 2, y -> y.copyFrom(0, new byte[] {0, 2}, 0, 2)).astype(DType.INT8), 0, 1);
    assertValues(fill(DType.BOOL, 1, y -> y.setDouble(0, 0.5)), 1);
    Operator widen =
        Operator.named("widen")
            .outputs(in -> List.of(ArraySpec.of(DType.FLOAT64)))
            .kernel((in, out, scratch) -> out.get(0).setDouble(0, in.get(0).getDouble(0)))
            .build();
    for (DType dtype : List.of(DType.UINT8, DType.UINT16, DType.UINT32, DType.UINT64)) {
      assertValues(
          widen.call(ND.array(new long[] {-1}).astype(dtype)).get(0), dtype.max().doubleValue());
    }
  }

  @Test
  void anIndexOutOfBoundsThrows() {
    for (DType dtype : List.of(DType.FLOAT32, DType.FLOAT64, DType.INT64, DType.UINT8)) {
      for (long index :
          new long[] {-1, 3, 1L << 32, (1L << 61) + 1, Long.MIN_VALUE, Long.MAX_VALUE}) {
        List<Consumer<Elements>> uses =
            List.of(
                y -> y.getFloat(index),
                y -> y.getDouble(index),
                y -> y.getLong(index),
                y -> y.setFloat(index, 1),
                y -> y.setDouble(index, 1),
                y -> y.setLong(index, 1),
                y -> y.copyTo(index, new float[1], 0, 1),
                y -> y.copyFrom(index, new long[1], 0, 1));
        uses.forEach(
            use ->
                assertFails(
                    IndexException.class, () -> fill(dtype, 3, use), "output 0 of 'probe'"));
      }
      assertFails(
          IndexException.class,
          () -> fill(dtype, 3, y -> y.copyTo(0, new int[3], 1, 3)),
          "Java array");
      assertFails(IndexException.class, () -> fill(dtype, 3, y -> y.copyTo(0, new int[3], 0, -1)));
      assertFails(IndexException.class, () -> fill(dtype, 0, y -> y.getLong(0)));
    }
  }

  @Test
  void anInputCannotBeWritten() {
    List<Consumer<Elements>> writes =
        List.of(
            x -> x.setFloat(0, 5),
            x -> x.setDouble(0, 5),
            x -> x.setLong(0, 5),
            x -> x.copyFrom(0, new float[] {5}, 0, 1));
    for (DType dtype : List.of(DType.FLOAT32, DType.FLOAT64, DType.INT64, DType.BOOL)) {
      NDArray x = ND.zeros(dtype, 1);
      for (Consumer<Elements> write : writes) {
        assertFails(
            ArgumentException.class,
            () -> like((in, out, room) -> write.accept(in.get(0))).call(x),
            "read-only");
      }
      assertValues(x, 0);
    }
  }

  @Test
  void elementsServeNeitherLaterNorOnAnotherThread() {
    List<Elements> kept = new ArrayList<>();
    List<Consumer<Elements>> uses =
        List.of(y -> y.getFloat(0), y -> y.setFloat(0, 1), y -> y.copyTo(0, new float[1], 0, 1));
    Consumer<Elements> refused =
        y ->
            uses.forEach(
                use -> assertFails(ClosedResourceException.class, () -> use.accept(y), "thread"));
    fill(
        DType.FLOAT32,
        1,
        y -> {
          kept.add(y);
          CompletableFuture.runAsync(() -> refused.accept(y), task -> new Thread(task).start())
              .join();
        });
    assertThrows(
        ArithmeticException.class,
        () ->
            fill(
                DType.FLOAT32,
                1,
                y -> {
                  kept.add(y);
                  throw new ArithmeticException();
                }));
    kept.forEach(refused);
    fill(DType.FLOAT32, 1, later -> kept.forEach(refused));
  }

  @Test
  void aKernelMayCallTenureAndEvenCloseOrChangeItsInput() {
    for (Way way : List.of(Way.EAGER, Way.COMPILED, Way.DEFERRED)) {
      NDArray x = ND.array(new double[] {1, 2});
      CompiledFunction square = compile(in -> List.of(in.get(0).square()));
      Operator calling =
          like(
              (in, out, scratch) -> {
                x.set("0", 50);
                x.close();
                NDArray number = ND.scalar(in.get(0).getDouble(0) + in.get(0).getDouble(1));
                out.get(0).setDouble(0, square.call(number).get(0).toDouble());
                out.get(0).setDouble(1, grad(square).call(number).get(0).toDouble());
              });
      assertValues(way.call(calling, x).get(0), 9, 6);
    }
  }

  @Test
  void aKernelThatWouldWaitForItsOwnCallThrows() {
    NDArray state = ND.zeros(2);
    Operator writing = like((in, out, scratch) -> state.assign(ND.ones(2)));
    CompiledFunction step =
        compile(in -> List.of(state.assign(state.add(writing.apply(in).get(0)))));
    assertFails(TraceException.class, () -> step.call(ND.ones(2)), "as an input");
    try (Deferred deferred = Deferred.open()) {
      NDArray pending = state.add(1);
      Operator reading = like((in, out, scratch) -> pending.toFloatArray());
      assertFails(
          TraceException.class, () -> reading.call(state).get(0).toFloatArray(), "as an input");
    }
    assertValues(state, 0, 0);
  }

  @Test
  void endlessRecursionThrowsAndLeaksNothing() {
    ArrayFunction[] self = new ArrayFunction[1];
    Operator again = like((in, out, scratch) -> self[0].call(ND.zeros(1)));
    for (ArrayFunction f : List.of(again, compile(again))) {
      self[0] = f;
      Throwable thrown = assertThrows(Throwable.class, () -> f.call(ND.zeros(1)));
      assertTrue(
          thrown instanceof StackOverflowError || thrown.getMessage().contains("stack"),
          thrown::toString);
    }
  }

  @Test
  void aBadDeclarationIsRefused() {
    Function<Operator.Specs, Operator> declaring =
        specs -> Operator.named("odd").outputs(specs).kernel((in, out, room) -> {}).build();
    assertFails(
        ArgumentException.class,
        () -> declaring.apply(in -> List.of()).call(),
        "odd",
        "one output");
    assertFails(NullPointerException.class, () -> declaring.apply(in -> null).call(), "odd");
    assertFails(
        DTypeException.class,
        () -> declaring.apply(in -> List.of(ArraySpec.of(DType.COMPLEX64))).call());
    assertFails(
        OutOfNativeMemoryException.class,
        () -> declaring.apply(in -> List.of(ArraySpec.of(DType.INT8, 1L << 50))).call());
    assertFails(
        ArgumentException.class, () -> Operator.named("odd").outputs(in -> in).build(), "kernel");
    assertValues(declaring.apply(in -> List.of(ArraySpec.of(DType.INT8, 2))).call().get(0), 0, 0);
  }
}
