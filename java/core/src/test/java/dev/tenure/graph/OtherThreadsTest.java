package dev.tenure.graph;

import static dev.tenure.Checks.assertFails;
import static dev.tenure.Checks.assertValues;
import static dev.tenure.Checks.rounds;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.tenure.DType;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.NoLeaks;
import dev.tenure.ResourceScope;
import dev.tenure.TraceException;
import dev.tenure.train.Optimizer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Recorded and compiled code, while other threads use the same arrays. */
@ExtendWith(NoLeaks.class)
class OtherThreadsTest {
  private static <T> CompletableFuture<T> start(Supplier<T> work) {
    Executor worker = task -> new Thread(task, "worker").start();
    return CompletableFuture.supplyAsync(
        work, ResourceScope.current().orElseThrow().executor(worker));
  }

  private static <T> T elsewhere(Supplier<T> work) {
    try {
      return start(work).join();
    } catch (CompletionException wrapper) {
      throw (RuntimeException) wrapper.getCause();
    }
  }

  /** Returns the gradient at (1, 2) of the sum of x times {@code factor} of x. */
  private static NDArray slope(UnaryOperator<NDArray> factor) {
    return Transforms.grad(in -> List.of(in.get(0).mul(factor.apply(in.get(0))).sum()))
        .call(ND.array(new double[] {1, 2}))
        .get(0);
  }

  private static Symbol doubling(NDArray like) {
    try (Deferred deferred = Deferred.open()) {
      return deferred.symbol(Map.of("x", like), Map.of("y", like.mul(2)));
    }
  }

  @Test
  void aGradientThatWouldLackAnotherThreadsWorkNamesThatThread() {
    Symbol symbol = doubling(ND.zeros(DType.FLOAT64, 2));
    List<UnaryOperator<NDArray>> ways =
        List.of(
            x -> x.mul(2),
            x -> x.add(x).exp().sum(),
            x -> ND.concat(x.unstack().stream().map(row -> row.reshape(1)).toList()),
            x -> ND.zeros(DType.FLOAT64, 2).set("0", x.get("1")).add(1),
            x -> ND.zeros(DType.FLOAT64, 2).assign(x).set("0", 5),
            x -> Transforms.compile(in -> List.of(in.get(0).mul(2))).call(x).get(0),
            x -> Transforms.compile(in -> List.of(x.mul(2))).call().get(0),
            x -> {
              NDArray target = ND.zeros(DType.FLOAT64, 2);
              Transforms.compile(in -> List.of(target.assign(in.get(0)).sum())).call(x);
              return target;
            },
            x -> symbol.run(Map.of("x", x)).get("y"),
            x -> Transforms.grad(in -> List.of(in.get(0).pow(3).sum())).call(x).get(0),
            x -> {
              try (Deferred deferred = Deferred.open()) {
                return x.mul(2);
              }
            });
    for (UnaryOperator<NDArray> way : ways) {
      assertFails(
          TraceException.class, () -> slope(x -> elsewhere(() -> way.apply(x))), "thread 'worker'");
    }
    assertFails(
        TraceException.class,
        () ->
            slope(
                x -> {
                  NDArray hidden = x.tanh();
                  return elsewhere(() -> elsewhere(() -> hidden.mul(2)).add(1));
                }),
        "thread 'worker'");
  }

  @Test
  void soDoesAnOptimiserCompiledOrNot() {
    NDArray w = ND.ones(2);
    Optimizer optimizer = Optimizer.sgd(0.1).build(Map.of("w", w));
    ArrayFunction step =
        in -> List.of(optimizer.minimize(() -> elsewhere(() -> w.mul(2)).add(w).sum()));
    assertFails(TraceException.class, step::call, "thread 'worker'");
    assertFails(TraceException.class, Transforms.compile(step)::call, "thread 'worker'");
    assertValues(w, 1, 1);

    ArrayFunction traced = in -> List.of(elsewhere(() -> in.get(0).mul(2)).sum());
    assertFails(
        TraceException.class,
        () -> Transforms.compile(Transforms.grad(traced)).call(w),
        "thread 'worker'");
  }

  @Test
  void aThreadThatWritesConstantsDoesNotHideAnotherThreadsPart() {
    UnaryOperator<NDArray> filledByTwo =
        x -> {
          NDArray rows = Deferred.paused(() -> ND.zeros(DType.FLOAT64, 2, 2).copy());
          AtomicBoolean done = new AtomicBoolean();
          CompletableFuture<Boolean> begun = new CompletableFuture<>();
          CompletableFuture<NDArray> constants =
              start(
                  () -> {
                    while (!done.get()) {
                      begun.complete(true);
                      rows.set("0", 1);
                    }
                    return rows;
                  });
          try {
            begun.join();
            elsewhere(() -> rows.set("1", x));
          } finally {
            done.set(true);
          }
          return constants.join().sum(0);
        };
    for (int round = rounds(200, 5000); round > 0; round--) {
      assertFails(TraceException.class, () -> slope(filledByTwo), "thread 'worker'");
    }
  }

  @Test
  void whatIsMeantToBeAConstantStaysOne() {
    List<UnaryOperator<NDArray>> twice =
        List.of(
            x -> elsewhere(() -> ND.array(x.mul(2).toDoubleArray())),
            x -> elsewhere(() -> x.mul(2).stopGradient()),
            x -> elsewhere(() -> x.stopGradient().mul(2)),
            x -> elsewhere(() -> x.mul(2)).stopGradient(),
            x -> {
              NDArray stopped = x.stopGradient();
              return elsewhere(() -> stopped.mul(2));
            },
            x -> Deferred.paused(() -> x.mul(2)),
            x -> elsewhere(() -> Deferred.paused(() -> x.mul(2))),
            x -> Deferred.paused(() -> elsewhere(() -> x.mul(2))),
            x -> {
              NDArray strayed = elsewhere(() -> x.add(0));
              return Deferred.paused(() -> strayed.mul(2));
            },
            x ->
                Deferred.paused(
                    () -> {
                      try (Deferred deferred = Deferred.open()) {
                        return x.mul(2);
                      }
                    }),
            x -> elsewhere(() -> x.astype(DType.INT32).astype(DType.FLOAT64).mul(2)),
            x -> elsewhere(() -> ND.zerosLike(x).add(x.floor()).mul(2)),
            x -> elsewhere(() -> x.add(1).assign(ND.array(new double[] {2, 4}))),
            x ->
                elsewhere(
                    () ->
                        Transforms.compile(in -> List.of(x.stopGradient().mul(2), x.exp()))
                            .call()
                            .get(0)));
    for (UnaryOperator<NDArray> factor : twice) {
      assertValues(slope(factor), 2, 4);
    }
  }

  @Test
  void workThatDoesNotFlowBackIsNoError() {
    NDArray[] logged = new NDArray[1];
    NDArray gradient =
        slope(
            x -> {
              logged[0] = elsewhere(() -> x.square().sum().detach());
              return x;
            });
    assertValues(gradient, 2, 4);
    // Nor does a later gradient hold its past against it.
    try (NDArray five = logged[0]) {
      assertValues(slope(x -> five), 5, 5);
    }
  }

  @Test
  void aCustomGradientMayUseAnyThreadForItsValues() {
    ArrayFunction square =
        Transforms.customGradient(
            in -> List.of(elsewhere(() -> in.get(0).square())),
            (in, out, cotangents) -> List.of(cotangents.get(0).mul(in.get(0)).mul(2)));
    assertValues(slope(x -> square.call(x).get(0)), 3, 12);
  }

  @Test
  void noWayOfWritingUndoesAnotherThreadsWrite() {
    NDArray table = ND.zeros(DType.INT64, 4, 2000);
    NDArray other = ND.zeros(DType.INT64, 2);
    // They take the two arrays in opposite orders, one as inputs and one captured.
    CompiledFunction captured =
        Transforms.compile(
            in -> {
              table.set("0", in.get(0));
              other.set("0", in.get(0));
              return List.of();
            });
    CompiledFunction given =
        Transforms.compile(
            in -> {
              in.get(0).set("1", in.get(2));
              in.get(1).set("1", in.get(2));
              return List.of();
            });
    List<Consumer<NDArray>> writers =
        List.of(
            captured::call,
            value -> given.call(other, table, value),
            value -> table.set("2", value),
            value -> {
              try (Deferred deferred = Deferred.open()) {
                table.set("3", value);
              }
            });
    int count = rounds(300, 20_000);
    List<CompletableFuture<Integer>> threads =
        IntStream.range(0, writers.size())
            .mapToObj(row -> start(() -> lostWrites(table, row, count, writers.get(row))))
            .toList();
    assertEquals(List.of(0, 0, 0, 0), threads.stream().map(CompletableFuture::join).toList());
    assertValues(table.get(":, -1"), count, count, count, count);
    assertValues(other, count, count);
  }

  private static int lostWrites(NDArray table, int row, int count, Consumer<NDArray> write) {
    int lost = 0;
    for (long i = 0; i < count; i++) {
      try (ResourceScope scope = ResourceScope.open()) {
        lost += table.get(row + ", 0").toLong() == i ? 0 : 1;
        write.accept(ND.scalar(i + 1));
      }
    }
    return lost;
  }
}
