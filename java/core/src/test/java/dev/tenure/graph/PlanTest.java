package dev.tenure.graph;

import static dev.tenure.Checks.assertMentions;
import static dev.tenure.Checks.assertValues;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tenure.DType;
import dev.tenure.Generator;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.NoLeaks;
import dev.tenure.ResourceScope;
import dev.tenure.Shape;
import dev.tenure.memory.Memory;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(NoLeaks.class)
class PlanTest {
  private static CompiledFunction compile(UnaryOperator<NDArray> f) {
    return Transforms.compile(inputs -> List.of(f.apply(inputs.get(0))));
  }

  private static NDArray noise(long... shape) {
    return Generator.of(shape.length + shape[0]).normal(shape);
  }

  /** Also checks that the plan gives the eager answer. */
  private static void assertKernels(NDArray x, UnaryOperator<NDArray> f, String... expected) {
    CompiledFunction compiled = compile(f);
    assertEquals(
        List.of(expected),
        compiled.plan(x).kernels().stream().map(Plan.Kernel::description).toList());
    assertArrayEquals(f.apply(x).toFloatArray(), compiled.call(x).get(0).toFloatArray(), 1e-4f);
  }

  @Test
  void arithmeticInRegistersGivesTheEagerBitsAtEveryLengthAndInPlace() {
    List<BinaryOperator<NDArray>> steps =
        List.of(
            NDArray::add,
            NDArray::sub,
            NDArray::mul,
            NDArray::div,
            NDArray::maximum,
            NDArray::minimum,
            (x, y) -> x.negative().relu().sub(y.abs().sqrt()));
    double[] special = {0, -0.0, Double.NaN, Double.POSITIVE_INFINITY, -1.5, 3e-40, 7.1};
    for (DType dtype : List.of(DType.FLOAT16, DType.FLOAT32, DType.FLOAT64)) {
      for (long size : new long[] {1, 7, 49, 1024 + 128 + 16 + 3}) {
        NDArray values = ND.array(special).astype(dtype);
        NDArray x = values.take(ND.arange(size).remainder(7), 0);
        NDArray y = values.take(ND.arange(size).floorDivide(7).remainder(7), 0);
        for (BinaryOperator<NDArray> step : steps) {
          // The sort's result is a buffer of the plan's own, which the rest overwrites.
          UnaryOperator<NDArray> f =
              a -> {
                NDArray sorted = a.sort();
                return step.apply(y, step.apply(step.apply(sorted.mul(3), y), sorted));
              };
          UnaryOperator<NDArray> g = a -> step.apply(step.apply(values.get("4"), a.add(y)), a);
          for (UnaryOperator<NDArray> h : List.of(f, g)) {
            assertArrayEquals(
                h.apply(x).toDoubleArray(), compile(h).call(x).get(0).toDoubleArray());
          }
        }
      }
    }
  }

  @Test
  void deadCodeRepeatsAndConstantsAreRemoved() {
    assertKernels(
        noise(5),
        x -> {
          x.sort();
          NDArray constant = ND.arange(5.0).cumulativeSum().exp();
          return x.softmax().add(x.softmax()).div(constant);
        },
        "softmax -> float32 (5,)",
        "add, divide -> float32 (5,), in place");
  }

  @Test
  void chainsFuseAcrossBroadcastsCastsAndViewsAndIntoAReduction() {
    NDArray row = noise(6).astype(DType.FLOAT16);
    assertKernels(
        noise(4, 6),
        x ->
            x.add(row)
                .transpose()
                .get("1::2")
                .exp()
                .astype(DType.FLOAT64)
                .reshape(3, 2, 2)
                .mul(3)
                .sum(1),
        "add, exp, copy, multiply, sum -> float64 (3, 2)");
  }

  @Test
  void whatIsBroadcastIsNotComputedForEachCopy() {
    assertKernels(
        noise(4, 6), x -> x.get("0").exp().add(x), "exp -> float32 (6,)", "add -> float32 (4, 6)");
  }

  @Test
  void biasAndActivationFoldIntoAProductWhoseConstantWeightsArePacked() {
    NDArray weights = noise(20, 30);
    NDArray narrow = weights.astype(DType.BFLOAT16);
    NDArray bias = noise(20);
    assertKernels(
        noise(2, 7, 30),
        x -> x.matmul(narrow.transpose()).add(bias).gelu(),
        "matmul, add, gelu -> float32 (2, 7, 20)");
    assertKernels(
        noise(2, 7, 30),
        x -> x.matmul(weights.transpose()).add(bias).gelu(),
        "packed matmul, add, gelu -> float32 (2, 7, 20)");
    assertKernels(
        noise(9, 9), x -> x.matmul(x).add(x).relu(), "matmul, add, relu -> float32 (9, 9)");
  }

  @Test
  void packedProductsAgreeWithPlainOnesAtEveryEdge() {
    for (DType dtype : List.of(DType.FLOAT32, DType.FLOAT64)) {
      for (long[] size :
          new long[][] {{1, 1, 8}, {3, 385, 17}, {7, 770, 33}, {101, 64, 400}, {200, 400, 801}}) {
        ResourceScope.run(
            () -> {
              // Sums of small whole numbers are exact in any order.
              Generator generator = Generator.of(size[0]);
              NDArray x = generator.integers(Shape.of(size[0], size[1]), -4, 4).astype(dtype);
              NDArray weights = generator.integers(Shape.of(size[1], size[2]), -4, 4).astype(dtype);
              for (NDArray b :
                  List.of(
                      weights, weights.transpose().copy().transpose(), weights.get("::-1, ::-1"))) {
                UnaryOperator<NDArray> f = a -> a.matmul(b).add(b.get("0")).relu();
                assertMentions(compile(f).plan(x).toString(), "packed matmul, add, relu");
                assertValues(compile(f).call(x).get(0), f.apply(x).toDoubleArray());
              }
            });
      }
    }
  }

  @Test
  void plansShareOnePackedCopy() {
    NDArray weights = noise(256, 256);
    CompiledFunction f = compile(x -> x.matmul(weights));
    long before = Memory.stats().liveBytes();
    for (int rows = 1; rows < 6; rows++) {
      long count = rows;
      ResourceScope.run(() -> f.call(ND.ones(count, 256)));
    }
    assertEquals(before + 256 * 256 * 4, Memory.stats().liveBytes());
  }

  @Test
  void aHundredStepsPeakAtThreeArraysAndAWarmPlanAsksTheSystemForNothing() {
    NDArray x = noise(256, 1024);
    long bytes = 4 * x.size();
    List<UnaryOperator<NDArray>> steps =
        List.of(y -> y.mul(0.5).tanh(), y -> y.softmax().add(1), y -> y.cumulativeSum(0).sin());
    for (UnaryOperator<NDArray> step : steps) {
      try (CompiledFunction f =
          compile(
              y -> {
                for (int i = 0; i < 100; i++) {
                  y = step.apply(y);
                }
                return y;
              })) {
        Memory.resetPeak();
        ResourceScope.run(() -> f.call(x));
        assertTrue(Memory.stats().peakBytes() <= 3 * bytes, Memory.stats()::toString);
        assertEquals(Memory.stats().peakBytes() - bytes, f.plan(x).activationBytes());

        long allocations = Memory.stats().systemAllocations();
        ResourceScope.run(() -> f.call(x));
        assertEquals(allocations, Memory.stats().systemAllocations());
      }
    }
  }

  @Test
  void eachScratchSlotIsAsLargeAsItsLargestNeed() {
    NDArray x = noise(200_000);
    UnaryOperator<NDArray> small = y -> y.get(":50000").argsort().max();
    UnaryOperator<NDArray> large = y -> y.argsort().max();
    List<Long> ofSmall = compile(small).plan(x).scratchSlots();
    List<Long> ofLarge = compile(large).plan(x).scratchSlots();
    Plan both = compile(y -> small.apply(y).add(large.apply(y))).plan(x);
    assertTrue(ofSmall.size() > 1, ofSmall::toString);
    assertEquals(ofLarge.size(), both.scratchSlots().size());
    for (int slot = 0; slot < ofLarge.size(); slot++) {
      assertEquals(
          Math.max(slot < ofSmall.size() ? ofSmall.get(slot) : 0, ofLarge.get(slot)),
          both.scratchSlots().get(slot));
    }
  }

  @Test
  void aProfileTimesEachKernelAndAssignsNothing() {
    NDArray state = ND.zeros(1);
    Plan profile = compile(x -> state.assign(x.sort().sum())).profile(noise(1000));
    assertTrue(profile.kernels().stream().noneMatch(kernel -> kernel.time().isZero()));
    assertMentions(profile.toString(), " us  sort -> float32 (1000,)", "activations: ");
    assertValues(state, 0);
  }

  @Test
  void aHookFindsTheFirstNanBeforeAnythingIsAssigned() {
    NDArray state = ND.zeros(2);
    CompiledFunction f = compile(x -> state.assign(x.sub(1).log().mul(2)));
    List<String> seen = new ArrayList<>();
    f.withHook((name, output) -> seen.add(name + output.shape()))
        .call(ND.array(new float[] {2, 2}));
    assertEquals(List.of("sub(2,)", "log(2,)", "mul(2,)", "setAt(2,)"), seen);

    ArrayFunction guarded =
        f.withInputHook(
            (name, output, inputs) -> {
              if (output.isnan().any().toBoolean()) {
                throw new ArithmeticException(name + " of " + inputs.get(0).toList());
              }
            });
    NDArray bad = ND.array(new float[] {3, 0});
    long resources = Memory.stats().liveResources();
    assertEquals(
        "log of [2.0, -1.0]",
        assertThrows(ArithmeticException.class, () -> guarded.call(bad)).getMessage());
    assertEquals(resources, Memory.stats().liveResources());
    assertValues(state, 0, 0);
  }
}
