package dev.tenure.graph;

import static dev.tenure.Checks.assertFails;
import static dev.tenure.Checks.assertValues;
import static dev.tenure.graph.Numbers.number;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.tenure.DType;
import dev.tenure.Generator;
import dev.tenure.IndexException;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.NoLeaks;
import dev.tenure.ResourceScope;
import dev.tenure.Scalar;
import dev.tenure.memory.Workspace;
import dev.tenure.memory.WorkspaceConfig;
import dev.tenure.memory.WorkspaceManager;
import dev.tenure.train.Optimizer;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What the bodies of branches and loops capture, assign and draw. */
@ExtendWith(NoLeaks.class)
class ControlEffectsTest {
  /** Marks a test of the ways that have effects: a symbol has none. */
  @Retention(RetentionPolicy.RUNTIME)
  @ParameterizedTest
  @EnumSource(names = "RELOADED", mode = EnumSource.Mode.EXCLUDE)
  private @interface WithEffects {}

  private static List<NDArray> each(NDArray sequence, ArrayFunction step) {
    return Control.scan(step, List.of(), List.of(sequence)).outputs();
  }

  @WithEffects
  void capturedArraysAndScalarsHaveTheirPresentValues(Way way) {
    NDArray weights = ND.eye(2);
    Scalar shift = Scalar.of(1.0);
    ArrayFunction shifted = x -> List.of(x.get(0).matmul(weights).add(shift));
    ArrayFunction f =
        way.of(in -> each(in.get(0), x -> Control.cond(x.get(0).all(), shifted, y -> y, x)));
    NDArray rows = ND.arange(4.0).reshape(2, 2);
    assertValues(f.call(rows).get(0), 0, 1, 3, 4);
    weights.set("0, 0", 10);
    shift.set(100.0);
    assertValues(f.call(rows).get(0), 0, 1, 120, 103);
  }

  @WithEffects
  void onlyTheTurnsAndBranchesThatRunAssign(Way way) {
    NDArray odd = ND.zeros(DType.INT64);
    NDArray tests = ND.zeros(DType.INT64);
    ArrayFunction count = x -> List.of(odd.assign(odd.add(1)));
    ArrayFunction f =
        way.of(
            in -> {
              Control.whileLoop(
                  s -> List.of(s.get(0).greater(0).logicalAnd(tests.assign(tests.add(1)))),
                  s -> {
                    Control.cond(s.get(0).remainder(2), count, x -> x, s);
                    return List.of(s.get(0).sub(1));
                  },
                  in);
              return List.of(odd.mul(10));
            });
    NDArray before = odd.get("...");
    assertValues(f.call(number(5L)).get(0), 30);
    assertValues(f.call(number(0L)).get(0), 30);
    assertValues(ND.stack(List.of(before, odd, tests)), 0, 3, 7);
  }

  @WithEffects
  void aStepMayWriteToTheArrayThatItScans(Way way) {
    NDArray x = ND.arange(3);
    ArrayFunction f = in -> each(x, s -> List.of(s.get(0), x.set(":", x.add(10)).sum()));
    List<NDArray> results = way.call(f);
    assertValues(results.get(0), 0, 1, 2);
    assertValues(results.get(1), 33, 63, 93);
    assertValues(x, 30, 31, 32);
  }

  @WithEffects
  void aBodySeesAStridedViewAsItWasBeforeAWrite(Way way) {
    NDArray table = ND.arange(16).reshape(4, 4).copy();
    ArrayFunction f =
        in -> {
          NDArray diagonal = table.diagonal();
          NDArray backwards = table.get("1, ::-1");
          table.set("1", -1);
          return each(backwards, x -> List.of(diagonal.add(x.get(0)).get("1")));
        };
    assertValues(way.call(f).get(0), 12, 11, 10, 9);
    assertValues(table.get("1"), -1, -1, -1, -1);
  }

  @WithEffects
  void anOptimiserStepsOnceInEachTurn(Way way) {
    NDArray batches = Generator.of(2).normal(DType.FLOAT64, 6, 3);
    Function<Flow, List<NDArray>> train =
        flow -> {
          NDArray weights = ND.zeros(DType.FLOAT64, 3);
          Optimizer optimizer = Optimizer.adamW(0.1).build(Map.of("weights", weights));
          ArrayFunction step =
              in -> List.of(optimizer.minimize(() -> weights.sub(in.get(0)).square().sum()));
          ArrayFunction epoch =
              (flow == Flow.CONTROL ? way : Way.EAGER).of(in -> flow.scan(step, List.of(), in));
          epoch.call(batches);
          optimizer.setLearningRate(0.01);
          NDArray losses = epoch.call(batches).get(0);
          assertEquals(12, optimizer.steps());
          return List.of(losses, weights);
        };
    assertArrayEquals(
        ND.concat(train.apply(Flow.UNROLLED)).toDoubleArray(),
        ND.concat(train.apply(Flow.CONTROL)).toDoubleArray(),
        1e-12);
  }

  /** Draws before, in and after a loop, in its test, in one branch, and from a new generator. */
  private static List<NDArray> draws(Flow flow, Generator generator, NDArray limit) {
    NDArray first = generator.uniform();
    ArrayFunction twice = x -> List.of(generator.uniform(2).sum().add(generator.uniform()));
    NDArray total =
        flow.whileLoop(
                s -> List.of(s.get(0).add(generator.uniform()).less(limit)),
                s -> {
                  NDArray more = flow.cond(generator.uniform().less(0.5), twice, x -> x, s).get(0);
                  return List.of(s.get(0).add(more.minimum(1)));
                },
                List.of(first))
            .get(0);
    ArrayFunction step = x -> List.of(generator.normal(2), Generator.of(9).uniform(2));
    List<NDArray> stacks = flow.scan(step, List.of(), List.of(ND.arange(3)));
    return List.of(
        ND.concat(
            List.of(
                total.reshape(1),
                stacks.get(0).flatten(),
                stacks.get(1).flatten(),
                generator.uniform(1))));
  }

  @WithEffects
  void drawsAreThoseOfEagerCodeAndLeaveTheGeneratorWhereItWould(Way way) {
    Generator model = Generator.of(5);
    Generator generator = Generator.of(5);
    ArrayFunction f = way.of(in -> draws(Flow.CONTROL, generator, in.get(0)));
    for (double limit : new double[] {6, 0, 11}) {
      assertValues(
          f.call(number(limit)).get(0),
          draws(Flow.UNROLLED, model, number(limit)).get(0).toDoubleArray());
      assertEquals(model.draws(), generator.draws());
    }
  }

  @Test
  void aSymbolDrawsFromWhereItsGeneratorStoodWhenItWasRecorded() {
    Generator generator = Generator.of(5);
    ArrayFunction f = Way.RELOADED.of(in -> draws(Flow.CONTROL, generator, in.get(0)));
    double[] expected = draws(Flow.UNROLLED, Generator.of(5), number(6.0)).get(0).toDoubleArray();
    assertValues(f.call(number(6.0)).get(0), expected);
    assertValues(f.call(number(6.0)).get(0), expected);
  }

  @Test
  void aCompiledCallThatFailsInALateTurnHasAssignedAndDrawnNothing() {
    NDArray table = ND.zeros(4, 2);
    Generator generator = Generator.of(1);
    CompiledFunction fill =
        Transforms.compile(
            in -> each(in.get(0), x -> List.of(table.set(x.get(0), generator.uniform(2)).sum())));
    assertFails(IndexException.class, () -> fill.call(ND.array(new long[] {0, 1, 7})), "7");
    assertValues(table, new double[8]);
    assertEquals(0, generator.draws());
  }

  @WithEffects
  void resultsLieInAWorkspaceAndAssignmentsOutlastIt(Way way) {
    NDArray total = ND.zeros(100);
    ArrayFunction f =
        way.of(in -> each(in.get(0), x -> List.of(total.assign(total.add(x.get(0))).mul(2))));
    try (Workspace workspace = WorkspaceManager.create(WorkspaceConfig.builder().build())) {
      for (int cycle = 1; cycle <= 4; cycle++) {
        NDArray last = workspace.using(() -> f.call(ND.ones(5, 100)).get(0).get("-1, :2"));
        try (ResourceScope next = workspace.enter()) {
          ND.ones(2000).negative();
        }
        assertValues(last, 10 * cycle, 10 * cycle);
        assertValues(total.get("-1"), 5 * cycle);
      }
    }
  }

  @WithEffects
  void threadsShareAFunctionWithALoop(Way way) {
    ArrayFunction f =
        way.of(
            in ->
                Control.whileLoop(
                    s -> List.of(s.get(0).greater(0)),
                    s -> List.of(s.get(0).sub(1), s.get(1).add(s.get(0))),
                    List.of(in.get(0), ND.zeros(DType.INT64, 2))));
    inThreads(
        thread -> {
          for (long n = thread; n < 40; n += 4) {
            assertEquals(n * (n + 1), f.call(number(n)).get(1).sum().toLong());
          }
        });
  }

  @Test
  void concurrentCompiledLoopsLoseNoWrite() {
    NDArray counts = ND.zeros(DType.INT64, 3);
    CompiledFunction count =
        Transforms.compile(
            in -> each(in.get(0), x -> List.of(counts.set(x.get(0), counts.get(x.get(0)).add(1)))));
    NDArray positions = ND.array(new long[] {0, 2, 2});
    inThreads(thread -> IntStream.range(0, 50).forEach(call -> count.call(positions)));
    assertValues(counts, 200, 0, 400);
  }

  private static void inThreads(IntConsumer work) {
    IntStream.range(0, 4)
        .mapToObj(
            n ->
                CompletableFuture.runAsync(
                    () -> ResourceScope.run(() -> work.accept(n)),
                    task -> new Thread(task).start()))
        .toList()
        .forEach(CompletableFuture::join);
  }
}
