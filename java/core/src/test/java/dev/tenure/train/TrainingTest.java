package dev.tenure.train;

import static dev.tenure.Checks.assertFails;
import static dev.tenure.Checks.assertValues;
import static dev.tenure.graph.Transforms.compile;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tenure.ArgumentException;
import dev.tenure.DType;
import dev.tenure.Device;
import dev.tenure.FormatException;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.NoLeaks;
import dev.tenure.ShapeException;
import dev.tenure.graph.ArrayFunction;
import dev.tenure.graph.CompiledFunction;
import dev.tenure.graph.Transforms;
import dev.tenure.memory.Memory;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/**
 * What an optimiser does around its rule: groups, schedules, accumulation, skipping and scaling.
 */
@ExtendWith(NoLeaks.class)
public class TrainingTest {
  @TempDir Path folder;

  /** Where the arrays lie. */
  protected Device device() {
    return Device.cpu();
  }

  private NDArray of(double... values) {
    return ND.array(device(), values);
  }

  private static ArrayFunction step(Optimizer optimizer, NDArray w) {
    return compile(in -> List.of(optimizer.minimize(() -> w.mul(in.get(0)).sum())));
  }

  @Test
  void groupsHaveTheirOwnRulesAndRatesUnderOneNorm() {
    NDArray weight = of(0);
    NDArray bias = of(1);
    Optimizer optimizer =
        Optimizer.sgd(1)
            .group(name -> name.endsWith("bias"), Optimizer.sgd(0.5).weightDecay(1))
            .clipNorm(1)
            .build(Map.of("a.weight", weight, "a.bias", bias));
    assertEquals(Double.NaN, optimizer.gradientNorm());
    optimizer.setLearningRate(0.5).update(Map.of("a.weight", of(30), "a.bias", of(40)));
    assertEquals(50, optimizer.gradientNorm());
    assertEquals(-0.5 * 0.6, weight.toDouble(), 1e-7);
    assertEquals(1 - 0.25 * (0.8 + 1), bias.toDouble(), 1e-7);
  }

  @Test
  void aCompiledStepFollowsEachGroupsSchedule() {
    NDArray a = of(0);
    NDArray b = of(0);
    NDArray c = of(0);
    Optimizer optimizer =
        Optimizer.sgd(1)
            .group("b"::equals, Optimizer.sgd(2))
            .group("c"::equals, Optimizer.sgd(1).schedule(steps -> steps))
            .schedule(Schedule.exponential(1, 0.5))
            .build(Map.of("a", a, "b", b, "c", c));
    CompiledFunction step = compile(none -> List.of(optimizer.minimize(() -> a.add(b).add(c))));
    IntStream.range(0, 3).forEach(n -> step.call());
    assertValues(ND.concat(List.of(a, b, c)), -1.75, -3.5, -3);
    assertEquals(0.125, optimizer.learningRate());
    assertEquals(1, step.traceCount());
  }

  @Test
  void accumulatedBatchesMakeTheStepOfTheirMean() {
    NDArray w = of(1, 2);
    NDArray twin = of(1, 2);
    Optimizer optimizer = Optimizer.adamW(0.1).clipNorm(2).accumulate(3).build(Map.of("w", w));
    Optimizer plain = Optimizer.adamW(0.1).clipNorm(2).build(Map.of("w", twin));
    ArrayFunction step = step(optimizer, w);
    step.call(of(1, 0));
    step.call(of(2, 0));
    assertValues(w, 1, 2);
    step.call(of(6, 12));
    assertEquals(5, optimizer.gradientNorm(), 1e-12);
    step.call(of(1, -1));
    optimizer.update(Map.of("w", of(0, -1)));
    optimizer.flush();
    optimizer.flush();
    plain.update(Map.of("w", of(3, 4)));
    plain.update(Map.of("w", of(0.5, -1)));
    assertArrayEquals(twin.toDoubleArray(), w.toDoubleArray(), 1e-14);
    assertEquals(2, optimizer.steps());
  }

  @Test
  void aStepThatIsNotFiniteLeavesNoTrace() {
    for (DType dtype : List.of(DType.FLOAT64, DType.BFLOAT16)) {
      NDArray w = of(1, 2).astype(dtype);
      NDArray twin = w.copy();
      Optimizer.Builder builder = Optimizer.adamW(0.1).schedule(Schedule.cosine(3, 0)).clipNorm(1);
      ArrayFunction plain = step(builder.build(Map.of("w", twin)), twin);
      Optimizer optimizer = builder.skipNonFinite().build(Map.of("w", w));
      ArrayFunction step = step(optimizer, w);
      for (double x : new double[] {1, Double.NaN, -2, Double.POSITIVE_INFINITY, 3}) {
        step.call(of(x, 1));
        if (Double.isFinite(x)) {
          plain.call(of(x, 1));
        }
      }
      assertValues(w, twin.toDoubleArray());
      assertEquals(List.of(3L, 2L), List.of(optimizer.steps(), optimizer.skippedSteps()));
    }
  }

  @Test
  void scalingSavesGradientsThatVanishInHalfPrecision() {
    Function<Optimizer.Builder, Double> norm =
        builder -> {
          NDArray w = ND.zeros(device(), DType.FLOAT16, 1);
          Optimizer optimizer = builder.measureNorm().build(Map.of("w", w));
          ArrayFunction loss =
              in -> List.of(optimizer.scaled(in.get(0).astype(DType.FLOAT32).mul(0x1p-30)));
          optimizer.update(Map.of("w", Transforms.grad(loss).call(w).get(0)));
          return optimizer.gradientNorm();
        };
    assertEquals(0, norm.apply(Optimizer.sgd(1)));
    assertEquals(0x1p-30, norm.apply(Optimizer.sgd(1).scaleLoss()));
  }

  @Test
  void theScaleHalvesOnOverflowAndDoublesAfterGoodSteps() {
    NDArray w = of(0).astype(DType.FLOAT32);
    Optimizer optimizer = Optimizer.sgd(1).scaleLoss(8, 2).build(Map.of("w", w));
    ArrayFunction step = step(optimizer, w);
    List<Double> scales = new ArrayList<>();
    for (double x : new double[] {1, 1e38, 1, 1, 1, 1}) {
      NDArray before = w.mul(x);
      assertValues(step.call(of(x).astype(DType.FLOAT32)).get(0), before.toDouble());
      scales.add(optimizer.lossScale());
    }
    assertEquals(List.of(8.0, 4.0, 4.0, 8.0, 8.0, 16.0), scales);
    assertValues(w, -5);
    assertValues(optimizer.scaled(of(2)), 32);
  }

  @Test
  void frozenWeightsAreNotCopied() {
    List<NDArray> frozen = IntStream.range(0, 12).mapToObj(n -> ND.zeros(1024, 1024)).toList();
    NDArray w = ND.ones(1024);
    Optimizer optimizer = Optimizer.sgd(1).build(Map.of("w", w));
    BinaryOperator<NDArray> recomputed =
        (x, weight) -> Transforms.recompute(in -> List.of(in.get(0).linear(weight))).call(x).get(0);
    for (BinaryOperator<NDArray> layer : List.of(NDArray::linear, recomputed)) {
      Supplier<NDArray> loss = () -> frozen.stream().reduce(ND.ones(8, 1).mul(w), layer).sum();
      CompiledFunction step = compile(none -> List.of(optimizer.minimize(loss)));
      long before = Memory.stats().liveBytes();
      step.call();
      step.call();
      assertTrue(Memory.stats().liveBytes() - before < 17 << 20);
    }
  }

  private static Optimizer.Builder adagrad(double rate) {
    return Optimizer.custom(
        rate,
        List.of("sum"),
        (parameter, gradient, state, learningRate, step) -> {
          NDArray sum = state.get(0).assign(state.get(0).add(gradient.square()));
          return parameter.sub(gradient.div(sum.sqrt()).mul(learningRate).div(step));
        });
  }

  @Test
  void aCustomRuleKeepsItsState() {
    NDArray w = of(0);
    ArrayFunction step = step(adagrad(2).skipNonFinite().build(Map.of("w", w)), w);
    List.of(3.0, Double.NaN, 4.0).forEach(x -> step.call(of(x)));
    assertEquals(-2 - 0.8, w.toDouble(), 1e-15);
  }

  @Test
  void aRunWithEverythingResumesInTheMiddleOfAStep() throws IOException {
    Path file = folder.resolve("run.safetensors");
    List<double[]> ends = new ArrayList<>();
    for (boolean resumes : new boolean[] {false, true}) {
      Map<String, NDArray> w = Map.of("a", of(1), "b", of(2).astype(DType.FLOAT16), "c", of(3));
      Optimizer optimizer =
          Optimizer.adam(0.1)
              .group("b"::equals, adagrad(0.2))
              .group("c"::equals, Optimizer.sgd(0.01).nesterov(0.9))
              .schedule(Schedule.cosine(9, 0).afterWarmup(2))
              .accumulate(2)
              .scaleLoss(4, 3)
              .build(w);
      if (resumes) {
        optimizer.restore(file);
      }
      for (int n = resumes ? 5 : 0; n < 12; n++) {
        if (n == 5 && !resumes) {
          optimizer.save(file);
        }
        double x = n == 1 ? Double.NaN : n + 1;
        optimizer.minimize(() -> w.get("a").mul(w.get("b")).mul(w.get("c")).mul(x).sin());
      }
      double[] counts = {
        optimizer.lossScale(), (double) optimizer.skippedSteps(), (double) optimizer.steps()
      };
      assertArrayEquals(new double[] {4, 1, 5}, counts);
      ends.add(ND.concat(List.of(w.get("a"), w.get("b"), w.get("c"))).toDoubleArray());
      assertFails(FormatException.class, () -> Optimizer.adam(0.1).build(w).restore(file));
    }
    assertArrayEquals(ends.get(0), ends.get(1));
  }

  @Test
  void aPlainCheckpointRestoresUnderNewSettingsButNotUnderAnotherRule() throws IOException {
    Path file = folder.resolve("run.safetensors");
    Map<String, NDArray> w = Map.of("w", of(1));
    Optimizer first = Optimizer.adamW(0.1).weightDecay(0).build(w);
    first.update(w);
    first.save(file);
    Optimizer second = Optimizer.adamW(1).weightDecay(0).accumulate(2).scaleLoss().build(w);
    second.restore(file);
    assertEquals(List.of(1L, 65536.0), List.of(second.steps(), second.lossScale()));
    assertFails(
        FormatException.class, () -> Optimizer.adam(0.1).build(w).restore(file), "coupledDecay");
  }

  @Test
  void misuseIsAClearErrorAndChangesNothing() {
    NDArray w = of(1, 2);
    Map<String, NDArray> named = Map.of("w", w);
    assertFails(
        ArgumentException.class,
        () -> Optimizer.sgd(1).group("v"::equals, Optimizer.sgd(1)).build(named),
        "group 0",
        "'w'");
    assertFails(
        ArgumentException.class,
        () -> Optimizer.sgd(1).group("w"::equals, Optimizer.sgd(1).clipNorm(1)),
        "whole optimiser");
    assertFails(
        ArgumentException.class, () -> Optimizer.sgd(1).build(named).gradientNorm(), "measureNorm");
    assertFails(ArgumentException.class, () -> Optimizer.adam(1).nesterov(0.9), "SGD");
    assertFails(ArgumentException.class, () -> adagrad(1).weightDecay(0.1), "in the rule");
    assertFails(ArgumentException.class, () -> Optimizer.sgd(1).accumulate(0), "at least 1");
    assertFails(
        ArgumentException.class,
        () -> Optimizer.custom(1, List.of("a", "a"), (p, g, s, r, n) -> p),
        "differ");
    assertFails(
        ShapeException.class,
        () -> Optimizer.custom(1, List.of(), (p, g, s, r, n) -> p.sum()).build(named).update(named),
        "(2,)");
    Optimizer wild = Optimizer.sgd(1).schedule(steps -> Double.NaN).build(named);
    assertFails(ArgumentException.class, () -> step(wild, w).call(of(1)), "schedule", "NaN");
    assertEquals(0, wild.steps());
    assertValues(w, 1, 2);
  }
}
