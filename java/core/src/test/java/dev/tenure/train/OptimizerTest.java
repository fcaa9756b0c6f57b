package dev.tenure.train;

import static dev.tenure.Checks.assertArray;
import static dev.tenure.Checks.assertFails;
import static dev.tenure.Checks.assertValues;
import static dev.tenure.Checks.rounds;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tenure.ArgumentException;
import dev.tenure.ClosedResourceException;
import dev.tenure.DType;
import dev.tenure.DTypeException;
import dev.tenure.Device;
import dev.tenure.Generator;
import dev.tenure.IndexException;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.NoLeaks;
import dev.tenure.OutOfNativeMemoryException;
import dev.tenure.ResourceScope;
import dev.tenure.Shape;
import dev.tenure.ShapeException;
import dev.tenure.TraceException;
import dev.tenure.graph.ArrayFunction;
import dev.tenure.graph.Deferred;
import dev.tenure.graph.Plan;
import dev.tenure.graph.Transforms;
import dev.tenure.memory.Memory;
import dev.tenure.memory.MemoryStats;
import dev.tenure.memory.Workspace;
import dev.tenure.memory.WorkspaceConfig;
import dev.tenure.memory.WorkspaceManager;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.logging.Logger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(NoLeaks.class)
class OptimizerTest {
  private static NDArray of(double... values) {
    return ND.array(values);
  }

  @Test
  void updateTakesGradientsByName() {
    NDArray a = of(1, 2);
    NDArray b = of(3);
    Optimizer optimizer = Optimizer.sgd(0.5).momentum(0.5).build(Map.of("a", a, "b", b));
    optimizer.update(Map.of("b", ND.ones(1), "a", of(2, 4)));
    optimizer.update(Map.of("a", of(2, 4), "b", b));
    assertValues(a, -1.5, -3);
    assertValues(b, 1);
    assertEquals(2, optimizer.steps());
  }

  @Test
  void extrasHaveTheValuesFromBeforeTheStep() {
    NDArray w = of(3);
    Optimizer optimizer = Optimizer.sgd(0.25).build(Map.of("w", w));
    Optimizer.Step step = optimizer.minimizeWithExtras(() -> List.of(w.square(), w, w.greater(2)));
    assertValues(step.loss(), 9);
    assertValues(step.extras().get(0), 3);
    assertTrue(step.extras().get(1).toBoolean());
    assertValues(w, 1.5);
    assertFails(ArgumentException.class, () -> optimizer.minimizeWithExtras(List::of), "no loss");
  }

  @Test
  void parametersSurviveAScopeWithTheirOptimiser() {
    Optimizer optimizer =
        ResourceScope.using("setup", () -> Optimizer.sgd(1).build(Map.of("w", of(3))));
    optimizer.update(Map.of("w", of(1)));
    assertValues(optimizer.resources().get(0), 2);
  }

  @Test
  void minimizeGivesTheOldLossAndLeavesUnusedParametersAlone() {
    NDArray used = of(3);
    NDArray unused = of(5);
    Optimizer optimizer = Optimizer.sgd(0.25).build(Map.of("used", used, "unused", unused));
    Memory.assertNoLeaks(
        () -> {
          try (NDArray loss = optimizer.minimize(used::square)) {
            assertValues(loss, 9);
          }
        });
    try (Deferred deferred = Deferred.open()) {
      assertValues(optimizer.minimize(used::square), 2.25);
      assertValues(optimizer.minimize(() -> used), 0.75);
    }
    assertValues(used, 0.5);
    assertValues(unused, 5);
  }

  @Test
  void aLossThatUsesNoParameterIsWarnedOfOnce() {
    List<String> warnings = new ArrayList<>();
    Logger logger = Logger.getLogger("dev.tenure");
    logger.setFilter(
        entry -> !entry.getMessage().startsWith("minimize") || !warnings.add(entry.getMessage()));
    try {
      for (boolean compiled : new boolean[] {false, true}) {
        NDArray w = of(3);
        NDArray early = w.square();
        Optimizer optimizer = Optimizer.sgd(0.25).build(Map.of("w", w, "unused", of(1)));
        // A zero gradient, and a loss that has been read, are no cause.
        optimizer.minimize(() -> w.mul(0));
        optimizer.minimize(
            () -> {
              NDArray loss = w.square();
              assertEquals(9, loss.toDouble());
              return loss;
            });
        assertEquals(List.of(), warnings);

        ArrayFunction plain = none -> List.of(optimizer.minimize(early::sum));
        for (int i = 0; i < 2; i++) {
          assertValues((compiled ? Transforms.compile(plain) : plain).call().get(0), 9);
        }
        assertEquals(1, warnings.size());
        assertTrue(warnings.remove(0).contains("no parameter"));
        assertValues(w, 1.5);
      }
    } finally {
      logger.setFilter(null);
    }
  }

  @Test
  void whatACompiledStepCannotDoIsNamed() {
    NDArray w = of(3);
    Optimizer optimizer = Optimizer.sgd(1).build(Map.of("w", w));
    Map<String, Runnable> calls =
        Map.of(
            "setLearningRate: ", () -> optimizer.setLearningRate(2), "steps: ", optimizer::steps);
    calls.forEach(
        (name, call) -> {
          ArrayFunction step =
              none -> {
                NDArray loss = optimizer.minimize(w::square);
                call.run();
                return List.of(loss);
              };
          assertFails(TraceException.class, () -> Transforms.compile(step).call(), name, "between");
        });
    assertEquals(1, optimizer.learningRate());
    assertValues(w, 3);
  }

  @Test
  void halfPrecisionParametersHaveWiderMoments() {
    NDArray w = ND.ones(DType.FLOAT16, 2);
    Optimizer optimizer = Optimizer.adamW(0.25).weightDecay(0).build(Map.of("w", w));
    optimizer.update(Map.of("w", of(1e-4, 0).astype(DType.FLOAT16)));
    assertArray(w, DType.FLOAT16, Shape.of(2), 0.75, 1);
  }

  @Test
  void aCompiledStepLearnsInFlatMemoryFromOneTrace() {
    Learner learner = new Learner(1, Optimizer.adamW(0.01).clipNorm(1));
    double[] first = learner.train(10);
    MemoryStats warm = Memory.stats();
    learner.train(rounds(500, 100_000));
    double[] last = learner.train(10);
    MemoryStats after = Memory.stats();

    assertTrue(Arrays.stream(last).sum() < Arrays.stream(first).sum() / 2);
    assertEquals(1, learner.traces);
    assertEquals(warm.liveResources(), after.liveResources());
    assertEquals(warm.liveBytes(), after.liveBytes());
    assertEquals(warm.systemAllocations(), after.systemAllocations());
  }

  @Test
  void uncompiledStepsKeepNoHistory() {
    NDArray w = ND.ones(1000);
    Optimizer optimizer = Optimizer.adamW(0.01).build(Map.of("w", w));
    long[] live = new long[20];
    for (int i = 0; i < live.length; i++) {
      optimizer.minimize(() -> w.exp().sum()).close();
      live[i] = Memory.stats().liveBytes();
    }
    assertEquals(1, Arrays.stream(live).distinct().count(), Arrays.toString(live));
  }

  @Test
  void theUpdateIsOnePassOverEachParameter() {
    for (var builder : List.of(Optimizer.adamW(1), Optimizer.sgd(1).momentum(0.9).weightDecay(1))) {
      Optimizer optimizer = builder.build(Map.of("a", ND.ones(100), "b", ND.ones(200)));
      Plan plan =
          Transforms.compile(
                  gradients -> {
                    optimizer.update(Map.of("a", gradients.get(0), "b", gradients.get(1)));
                    return List.of();
                  })
              .plan(ND.ones(100), ND.ones(200));
      for (String shape : List.of("(100,)", "(200,)")) {
        List<Plan.Kernel> passes =
            plan.kernels().stream().filter(k -> k.description().contains(shape)).toList();
        assertEquals(1, passes.size(), plan::toString);
        assertFalse(passes.get(0).description().contains("power"), plan::toString);
      }
    }
  }

  @Test
  void aBadStepChangesNothing() {
    NDArray a = of(1, 2);
    NDArray b = of(3);
    Optimizer optimizer = Optimizer.sgd(1).momentum(0.5).build(Map.of("a", a, "b", b));
    NDArray closed = of(1);
    closed.close();
    assertFails(ArgumentException.class, () -> optimizer.update(Map.of("a", a)), "'b' has no");
    assertFails(
        ArgumentException.class, () -> optimizer.update(Map.of("a", a, "b", b, "c", b)), "[c]");
    assertFails(ShapeException.class, () -> optimizer.update(Map.of("a", b, "b", b)), "'a'");
    assertFails(
        DTypeException.class, () -> optimizer.update(Map.of("a", a, "b", ND.arange(1))), "'b'");
    assertFails(ClosedResourceException.class, () -> optimizer.update(Map.of("a", a, "b", closed)));
    assertFails(ShapeException.class, () -> optimizer.minimize(a::square), "one element");
    assertFails(NullPointerException.class, () -> optimizer.minimize(() -> null), "gave null");
    assertFails(IndexException.class, () -> optimizer.minimize(() -> a.take(ND.scalar(2L)).mul(b)));
    assertFails(ArgumentException.class, () -> optimizer.setLearningRate(Double.NaN), "NaN");
    assertFails(
        TraceException.class,
        () ->
            Transforms.compile(none -> List.of(a.mul(optimizer.setLearningRate(2).steps())))
                .call());

    assertEquals(0, optimizer.steps());
    optimizer.update(Map.of("a", of(1, 1), "b", of(1)));
    assertValues(a, 0, 1);
    assertValues(b, 2);
  }

  @Test
  void aClosedParameterIsAnErrorEvenOnceTheUpdateHasAPlan() {
    NDArray w = of(1);
    Optimizer optimizer = Optimizer.sgd(1).build(Map.of("w", w));
    optimizer.minimize(w::square);
    w.close();
    assertFails(ClosedResourceException.class, () -> optimizer.update(Map.of("w", of(1))));
    assertFails(ClosedResourceException.class, () -> optimizer.minimize(() -> of(1)));
  }

  @Test
  void badSettingsAndParametersAreRefused() {
    Optimizer.Builder sgd = Optimizer.sgd(1);
    Optimizer.Builder adamW = Optimizer.adamW(1);
    assertFails(ArgumentException.class, () -> Optimizer.sgd(-1), "learning rate", "-1");
    assertFails(ArgumentException.class, () -> sgd.momentum(1), "momentum", "below 1");
    assertFails(ArgumentException.class, () -> sgd.betas(0.9, 0.9), "AdamW");
    assertFails(ArgumentException.class, () -> sgd.epsilon(1), "AdamW");
    assertFails(ArgumentException.class, () -> sgd.clipNorm(0), "clipNorm");
    assertFails(ArgumentException.class, () -> adamW.momentum(0.9), "use betas");
    assertFails(ArgumentException.class, () -> adamW.betas(0.9, Double.NaN), "beta2");
    assertFails(ArgumentException.class, () -> adamW.epsilon(0), "epsilon");
    assertFails(ArgumentException.class, () -> adamW.weightDecay(-0.1), "weightDecay");

    NDArray w = of(1);
    assertFails(ArgumentException.class, () -> sgd.build(Map.of()), "no parameters");
    assertFails(ArgumentException.class, () -> sgd.build(Map.of("a", w, "b", w)), "same array");
    assertFails(ArgumentException.class, () -> sgd.build(Map.of("optimizer.steps", w)), "reserve");
    assertFails(DTypeException.class, () -> sgd.build(Map.of("n", ND.arange(2))), "'n'", "INT64");
  }

  @Test
  void anUpdateThatRunsOutOfMemoryChangesNothing() {
    NDArray small = of(1);
    NDArray wide = Generator.of(1).normal(1 << 20);
    Optimizer optimizer = Optimizer.adamW(0.5).build(Map.of("small", small, "wide", wide));
    Map<String, NDArray> gradients = Map.of("small", of(2), "wide", wide.exp());
    double total = wide.sum().toDouble();
    long limit = Memory.stats().limit();
    Memory.trim();
    // An update works in place, so only a limit that leaves no room at all can stop it.
    Memory.setLimit(Device.cpu(), Memory.stats().reservedBytes());
    try {
      assertFails(OutOfNativeMemoryException.class, () -> optimizer.update(gradients));
    } finally {
      Memory.setLimit(Device.cpu(), limit);
    }
    assertEquals(0, optimizer.steps());
    assertValues(small, 1);
    assertValues(wide.sum(), total);

    optimizer.update(gradients);
    assertEquals(1 - 0.5 * 0.01 - 0.5, small.toDouble(), 1e-8);
  }

  @Test
  void aScopeOwnsItButNotItsParameters() {
    NDArray w = of(1);
    Optimizer optimizer;
    try (ResourceScope scope = ResourceScope.open()) {
      optimizer = ResourceScope.using(() -> Optimizer.adamW(1).build(Map.of("w", w)));
      assertTrue(scope.contains(optimizer));
    }
    assertTrue(optimizer.isClosed());
    assertFails(ClosedResourceException.class, () -> optimizer.minimize(w::square), "optimiser");
    assertValues(w, 1);
  }

  @Test
  void itsStateOutlivesTheCycleThatBuiltIt() {
    NDArray w = ND.zeros(1000);
    try (Workspace workspace = WorkspaceManager.create(WorkspaceConfig.builder().build())) {
      Optimizer optimizer =
          workspace.using(() -> Optimizer.sgd(1).momentum(0.5).build(Map.of("w", w)));
      assertEquals(0, workspace.stats().peakBytes());
      for (int i = 0; i < 3; i++) {
        workspace.using(() -> optimizer.minimize(w::sum).toDouble());
      }
    }
    assertValues(w.get("-1"), -(1 + 1.5 + 1.75));
  }
}
