package dev.tenure.graph;

import static dev.tenure.Checks.assertFails;
import static dev.tenure.Checks.assertValues;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tenure.DType;
import dev.tenure.Generator;
import dev.tenure.Index;
import dev.tenure.IndexException;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.NoLeaks;
import dev.tenure.Operations;
import dev.tenure.ResourceScope;
import dev.tenure.Shape;
import dev.tenure.ShapeException;
import dev.tenure.memory.Memory;
import dev.tenure.train.Optimizer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** One trace for all sizes, and another whenever Java has learnt a size that changes. */
@ExtendWith(NoLeaks.class)
class ShapelessTest {
  private static final long[][] SHAPES = {{2, 3}, {4, 3}, {1, 3}, {3, 2}, {0, 3}, {2, 3}, {4, 3}};

  private static NDArray input(long... shape) {
    return Generator.of(shape[0]).normal(DType.FLOAT64, shape);
  }

  /** Returns how often {@code f} is traced for the shapes, at each of which it must be right. */
  private static long traces(UnaryOperator<NDArray> f) {
    CompiledFunction compiled = Transforms.compileShapeless(in -> List.of(f.apply(in.get(0))));
    for (long[] shape : SHAPES) {
      NDArray expected = f.apply(input(shape));
      NDArray actual = compiled.call(input(shape)).get(0);
      assertEquals(expected.shape(), actual.shape());
      assertArrayEquals(expected.toDoubleArray(), actual.toDoubleArray(), 1e-12);
    }
    return compiled.traceCount();
  }

  private static long tracesWhenReading(ToLongFunction<NDArray> read) {
    return traces(x -> x.add(read.applyAsLong(x)));
  }

  @Test
  void codeThatReadsNoSizeIsTracedOnce() {
    assertEquals(1, traces(x -> x.sub(x.mean(1).expandDims(1)).softmax().reshape(-1).get("1:")));
    assertEquals(1, traces(x -> ND.concat(List.of(x, ND.onesLike(x))).matmul(x.transpose())));
    assertEquals(1, traces(x -> x.get(x.greater(0)).cumulativeSum()));
    assertEquals(1, traces(x -> ND.concat(List.of(x, x), 1).split(2, 1).get(1)));
    assertEquals(1, traces(x -> x.copy().set("..., 0", 5).assign(x.mul(2))));
    assertEquals(1, traces(x -> x.div(ND.dimOf(x, 1)).add(ND.shapeOf(x).prod())));
    assertEquals(1, tracesWhenReading(x -> x.rank() + x.dtype().itemSize()));
    assertEquals(1, tracesWhenReading(x -> x.toString().isEmpty() ? 0 : 1));
    ArrayFunction gradient = Transforms.grad(in -> List.of(in.get(0).tanh().mean(1).sum()));
    assertEquals(1, traces(x -> gradient.call(x).get(0)));
    ArrayFunction inner = Transforms.compile(in -> List.of(in.get(0).exp()));
    assertEquals(1, traces(x -> inner.call(x).get(0)));
  }

  @Test
  void dtypesAndRanksAreTheSignature() {
    CompiledFunction f = Transforms.compileShapeless(in -> List.of(in.get(0).sum()));
    for (int n = 1; n < 4; n++) {
      assertValues(f.call(ND.ones(n)).get(0), n);
      assertValues(f.call(ND.ones(n, 2)).get(0), 2 * n);
      assertValues(f.call(ND.ones(DType.INT32, n)).get(0), n);
    }
    assertEquals(3, f.traceCount());
  }

  @Test
  void onlyTheSizesThatWereReadAreFixed() {
    assertEquals(2, tracesWhenReading(x -> x.dim(1)));
    assertEquals(2, tracesWhenReading(x -> x.sum(0).dim(0)));
    assertEquals(4, tracesWhenReading(NDArray::size));
    assertEquals(5, tracesWhenReading(x -> x.shape().dim(1)));
    assertEquals(5, tracesWhenReading(x -> x.exp().transpose().dim(1)));
  }

  @Test
  void everyWayToLearnASizeFixesIt() {
    assertEquals(2, tracesWhenReading(x -> x.unstack(1).size()));
    assertEquals(5, tracesWhenReading(x -> x.unstack().size()));
    assertEquals(2, tracesWhenReading(x -> Deferred.paused(() -> x.dim(1))));
    assertEquals(2, tracesWhenReading(x -> CompletableFuture.supplyAsync(() -> x.dim(1)).join()));
    assertEquals(2, traces(x -> x.sum().squeeze().add(x.sum(1).expandDims(1).squeeze().rank())));
    ArrayFunction reads = in -> List.of(in.get(0).add(in.get(0).dim(1)));
    assertEquals(2, traces(x -> Control.cond(x.sum(), reads, reads, List.of(x)).get(0)));
    assertEquals(
        2,
        traces(
            x ->
                Control.scan(
                        in -> List.of(in.get(0).add(x.dim(1))), List.of(x), List.of(ND.arange(2)))
                    .state()
                    .get(0)));
    ArrayFunction ruled =
        Transforms.customGradient(
            in -> List.of(in.get(0).exp()), (in, out, back) -> reads.apply(back));
    ArrayFunction gradient = Transforms.grad(in -> List.of(ruled.apply(in).get(0).sum()));
    assertEquals(2, traces(x -> gradient.call(x).get(0)));
  }

  @Test
  void anEmptyListAndACaughtErrorFixSizesToo() {
    CompiledFunction counts =
        Transforms.compileShapeless(in -> List.of(in.get(0).sum().add(in.get(0).unstack().size())));
    assertValues(counts.call(ND.zeros(0)).get(0), 0);
    assertValues(counts.call(ND.zeros(3)).get(0), 3);

    CompiledFunction third =
        Transforms.compileShapeless(
            in -> {
              try {
                return List.of(in.get(0).get("2"));
              } catch (IndexException tooShort) {
                return List.of(in.get(0).get("0"));
              }
            });
    assertValues(third.call(ND.arange(2)).get(0), 0);
    assertValues(third.call(ND.arange(3)).get(0), 2);
  }

  @Test
  void aSizeThatDoesNotSuitIsRefusedAsInEagerCode() {
    NDArray total = ND.zeros(3);
    CompiledFunction adds =
        Transforms.compileShapeless(in -> List.of(total.assign(in.get(0).add(total))));
    adds.call(ND.ones(3));
    assertFails(ShapeException.class, () -> adds.call(ND.ones(2)), "add", "(2,)");
    assertValues(adds.call(ND.ones(1)).get(0), 2, 2, 2);
    assertEquals(1, adds.traceCount());

    CompiledFunction slope =
        Transforms.compileShapeless(Transforms.grad(in -> List.of(in.get(0).square())));
    assertValues(slope.call(ND.ones(1)).get(0), 2);
    assertFails(ShapeException.class, () -> slope.call(ND.ones(5)), "one element");
  }

  private static ArrayFunction trainingStep() {
    NDArray words = input(7, 4);
    NDArray weights = input(4, 7);
    Generator random = Generator.of(1);
    Optimizer optimizer = Optimizer.adamW(0.01).clipNorm(1).build(Map.of("e", words, "w", weights));
    return in ->
        List.of(
            optimizer.minimize(
                () -> {
                  NDArray x = words.take(in.get(0).get(":-1"), 0);
                  x = x.mul(Operations.call("bernoulli", random, ND.shapeOf(x), 0.9));
                  return x.matmul(weights).crossEntropy(in.get(0).get("1:"));
                }));
  }

  @Test
  void trainingStepsOfVaryingLengthAreTracedOnce() {
    ArrayFunction eager = trainingStep();
    CompiledFunction compiled = Transforms.compileShapeless(trainingStep());
    for (int step = 0; step < 200; step++) {
      try (ResourceScope scope = ResourceScope.open()) {
        NDArray tokens = ND.arange(2 + step * 37 % 126).remainder(7);
        assertEquals(
            eager.call(tokens).get(0).toDouble(), compiled.call(tokens).get(0).toDouble(), 1e-9);
      }
    }
    assertEquals(1, compiled.traceCount());
  }

  @Test
  void aWriteMayHaveArraysAsBounds() {
    NDArray cache = ND.zeros(6);
    NDArray length = ND.zeros(DType.INT64);
    CompiledFunction append =
        Transforms.compileShapeless(
            in -> {
              NDArray end = length.add(ND.dimOf(in.get(0), 0));
              cache.set(new Index[] {Index.between(length, end)}, in.get(0));
              return List.of(cache.get(Index.between(null, length.assign(end))).sum());
            });
    assertValues(append.call(ND.arange(1, 4)).get(0), 6);
    assertValues(append.call(ND.arange(4, 5)).get(0), 10);
    assertFails(ShapeException.class, () -> append.call(ND.arange(3)));
    assertValues(append.call(ND.arange(5, 6)).get(0), 15);
    assertValues(cache, 1, 2, 3, 4, 5, 0);
    assertEquals(1, append.traceCount());
  }

  @Test
  void aShapeFromSizesCutsNoPlanAndOneFromElementsDoes() {
    NDArray x = ND.arange(6.0);
    ArrayFunction half =
        in -> List.of(in.get(0).get(Index.between(ND.dimOf(in.get(0), 0).floorDivide(2), null)));
    ArrayFunction rest = in -> List.of(in.get(0).get(Index.between(in.get(0).argmax(), null)));
    assertFalse(Transforms.compileShapeless(half).plan(x).isLowerBound());
    assertTrue(Transforms.compileShapeless(rest).plan(x).isLowerBound());
  }

  @Test
  void theSecondPartOfAPlanRepeatsNothingOfTheFirst() {
    CompiledFunction f =
        Transforms.compile(
            in -> {
              NDArray y = in.get(0).matmul(in.get(0));
              return List.of(y.add(1).get(y.greater(2)));
            });
    NDArray x = ND.arange(4.0).reshape(2, 2);
    assertValues(f.call(x).get(0), 4, 7, 12);
    assertFalse(f.plan(x).toString().contains("matmul"), () -> f.plan(x).toString());
  }

  @Test
  void plansForCountsThatAlwaysChangeTakeBoundedMemory() {
    CompiledFunction f =
        Transforms.compile(in -> List.of(in.get(0).get(in.get(0).less(in.get(1))).add(1).sum()));
    f.keepSignatures(4);
    NDArray x = ND.arange(1000);
    long[] bytes = new long[2];
    for (int count = 0; count < 1000; count++) {
      try (ResourceScope scope = ResourceScope.open()) {
        NDArray limit = ND.full(DType.INT64, Shape.of(), count);
        assertValues(f.call(x, limit).get(0), count * (count + 1) / 2.0);
      }
      bytes[count < 100 ? 0 : 1] = Memory.stats().bookkeepingBytes() + Memory.stats().liveBytes();
    }
    assertEquals(1, f.traceCount());
    // Keeping every plan would take a thousand bytes or more for each.
    assertTrue(bytes[1] - bytes[0] < 200_000, () -> bytes[0] + " grew to " + bytes[1]);
  }

  @Test
  void takingASizeComputesNothingOfTheArray() {
    try (Deferred deferred = Deferred.open()) {
      NDArray huge = ND.ones(1L << 20, 1L << 20).cumulativeSum(0);
      NDArray positions = Operations.call("arange", ND.shapeOf(huge).get("1").floorDivide(1 << 18));
      assertValues(positions, 0, 1, 2, 3);
    }
  }
}
