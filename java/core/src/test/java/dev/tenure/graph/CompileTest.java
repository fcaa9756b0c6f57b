package dev.tenure.graph;

import static dev.tenure.Checks.assertArray;
import static dev.tenure.Checks.assertFails;
import static dev.tenure.Checks.assertValues;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tenure.ArgumentException;
import dev.tenure.ClosedResourceException;
import dev.tenure.DType;
import dev.tenure.Generator;
import dev.tenure.IndexException;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.NoLeaks;
import dev.tenure.ResourceScope;
import dev.tenure.Scalar;
import dev.tenure.Shape;
import dev.tenure.TraceException;
import dev.tenure.memory.Spill;
import dev.tenure.memory.Workspace;
import dev.tenure.memory.WorkspaceConfig;
import dev.tenure.memory.WorkspaceManager;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(NoLeaks.class)
class CompileTest {
  private final AtomicInteger traces = new AtomicInteger();

  private CompiledFunction compile(UnaryOperator<NDArray> f) {
    return Transforms.compile(
        inputs -> {
          traces.incrementAndGet();
          return List.of(f.apply(inputs.get(0)));
        });
  }

  private static NDArray call(ArrayFunction f, NDArray x) {
    return f.call(x).get(0);
  }

  private static NDArray of(double... values) {
    return ND.array(values);
  }

  @Test
  void anArrayThatWasMadeWhileTracingSaysWhyItIsClosed() {
    NDArray[] cache = new NDArray[1];
    ArrayFunction fillsTheCache =
        in -> {
          cache[0] = ND.ones(2);
          return List.of(cache[0]);
        };
    Transforms.compile(fillsTheCache).call();
    assertFails(
        ClosedResourceException.class,
        () -> cache[0].add(1),
        "the trace of a compiled function freed it",
        "make it before the first call");
  }

  @Test
  void itTracesOncePerSignatureWhateverTheLayout() {
    CompiledFunction mean = compile(x -> x.sum().div(x.size()));
    NDArray data = ND.arange(8).astype(DType.FLOAT64);
    assertValues(call(mean, data.get(":4")), 1.5);
    assertValues(call(mean, data.get("4:")), 5.5);
    assertValues(call(mean, data.get("::-2")), 4);
    assertEquals(1, traces.get());
    assertValues(call(mean, data), 3.5);
    assertValues(call(mean, ND.arange(4)), 1.5);
    assertEquals(3, traces.get());
  }

  @Test
  void itForgetsTheSignatureThatWasUsedLongestAgo() {
    CompiledFunction f = compile(NDArray::exp);
    for (int size = 1; size <= 33; size++) {
      call(f, ND.ones(size));
      call(f, ND.ones(1));
    }
    assertEquals(33, traces.get());
    call(f, ND.ones(2));
    assertEquals(34, traces.get());
  }

  @Test
  void aCapturedArrayShowsItsPresentValueAndThenItsLast() {
    NDArray weights = ND.ones(8, 8);
    CompiledFunction f = compile(x -> x.matmul(weights).get("0, :2"));
    assertValues(call(f, ND.ones(1, 8)), 8, 8);
    weights.assign(ND.full(Shape.of(8, 8), 2.0));
    assertValues(call(f, ND.ones(1, 8)), 16, 16);
    weights.set(":, 1", 3);
    assertValues(call(f, ND.ones(1, 8)), 16, 24);
    try (Deferred deferred = Deferred.open()) {
      weights.assign(weights.add(1));
    }
    weights.close();
    assertValues(call(f, ND.ones(1, 8)), 24, 32);
    assertEquals(1, traces.get());
    assertFails(ClosedResourceException.class, () -> call(f, ND.ones(2, 8)));
  }

  @Test
  void assignmentsHappenOnEveryCallAndInOrder() {
    NDArray total = of(0, 0);
    NDArray view = total.get("::-1");
    CompiledFunction f =
        compile(
            x -> {
              NDArray before = total.copy();
              total.assign(total.add(x));
              x.set("0", total.get("1"));
              return total.sub(before).mul(10);
            });
    NDArray x = of(1, 2);
    assertValues(call(f, x), 10, 20);
    assertValues(call(f, x), 20, 20);
    assertValues(total, 3, 4);
    assertValues(x, 4, 2);
    assertValues(view, 0, 0);
    assertEquals(1, traces.get());
    assertFails(TraceException.class, () -> call(f, total), "also captures");
    assertValues(total, 3, 4);
  }

  @Test
  void whatTheFunctionMakesStartsAfreshOnEveryCall() {
    CompiledFunction f =
        compile(
            x -> {
              NDArray sum = of(1, 1);
              sum.assign(sum.add(x));
              return sum.add(Generator.of(1).uniform(2).mul(0.001));
            });
    assertValues(call(f, of(1, 2)), call(f, of(1, 2)).toDoubleArray());
    assertValues(call(f, of(1, 2)).round(), 2, 3);
  }

  @Test
  void drawsAreFreshAndAreThoseOfEagerCode() {
    Generator compiled = Generator.of(9);
    Generator eager = Generator.of(9);
    CompiledFunction f = compile(x -> noisy(compiled, x));
    f.plan(ND.ones(20));
    for (int i = 0; i < 3; i++) {
      assertValues(call(f, ND.ones(20)), noisy(eager, ND.ones(20)).toDoubleArray());
    }
    assertEquals(12, compiled.draws());
  }

  private static NDArray noisy(Generator generator, NDArray x) {
    generator.uniform(1);
    return generator.dropout(x).add(generator.normal(20).sub(generator.normal(20)));
  }

  @Test
  void aCapturedScalarChangesWithoutANewTrace() {
    Scalar rate = Scalar.of(0.5);
    Scalar count = Scalar.of(2);
    CompiledFunction scaled = compile(x -> x.mul(rate).add(count));
    CompiledFunction narrow = compile(x -> x.add(count).add(ND.fullLike(x, count)));
    NDArray halves = ND.ones(DType.FLOAT16, 2);
    NDArray bytes = ND.ones(DType.INT8, 2);
    assertArray(call(scaled, halves), DType.FLOAT16, Shape.of(2), 2.5, 2.5);
    assertArray(call(narrow, bytes), DType.INT8, Shape.of(2), 5, 5);
    rate.set(0.1);
    count.set(7);
    assertValues(call(scaled, halves), halves.mul(0.1).add(7).toDoubleArray());
    assertValues(call(narrow, bytes), 15, 15);
    count.set(300);
    assertFails(ArgumentException.class, () -> call(narrow, bytes), "300 is out of range");
    assertEquals(2, traces.get());
  }

  @Test
  void tracedValuesCannotBeReadOrKept() {
    List<NDArray> kept = new ArrayList<>();
    NDArray state = of(1);
    Scalar scalar = Scalar.of(1.0);
    CompiledFunction f =
        compile(
            x -> {
              NDArray y = x.exp().detach();
              kept.add(y);
              assertFails(TraceException.class, y::toDouble, "being traced", "where");
              assertFails(TraceException.class, () -> Deferred.paused(() -> x.add(1)));
              assertEquals("array (1,) <traced>", y.toString());
              assertValues(state, 1);
              state.assign(y);
              assertFails(TraceException.class, state::toFloatArray, "assigned");
              assertFails(TraceException.class, () -> scalar.set(2.0), "every call");
              assertFails(TraceException.class, () -> Generator.of(1).setSeed(2), "every call");
              assertFails(
                  TraceException.class, () -> state.copyFrom(0, new double[1], 0, 1), "every call");
              return y;
            });
    assertValues(call(f, of(0)), 1);
    try (NDArray escaped = kept.get(0)) {
      assertFails(TraceException.class, () -> escaped.add(1), "trace is over", "Return it");
      assertFails(
          TraceException.class, () -> call(compile(x -> x.add(escaped)), of(0)), "trace is over");
    }
  }

  @Test
  void aFailedTraceOrCallChangesNothing() {
    NDArray count = of(0);
    Generator generator = Generator.of(1);
    CompiledFunction f =
        compile(
            indices -> {
              count.assign(count.add(1));
              if (indices.rank() == 0) {
                throw new IllegalStateException();
              }
              return generator.uniform(3).take(indices);
            });
    assertThrows(IllegalStateException.class, () -> call(f, ND.scalar(0L)));
    assertFalse(Deferred.isActive());
    assertFails(IndexException.class, () -> call(f, ND.array(new long[] {3})), "take: index 3");
    assertValues(count, 0);
    assertEquals(0, generator.draws());
  }

  @Test
  void aShapeThatDependsOnElementsIsTracedAgainOnlyIfItWasRead() {
    CompiledFunction unread = compile(x -> x.get(x.greater(0)).sum());
    assertValues(call(unread, of(1, -2, 3)), 4);
    assertValues(call(unread, of(1, -2, -3)), 1);
    assertEquals(1, traces.get());

    CompiledFunction read = compile(x -> x.mul(x.get(x.greater(0)).size()));
    assertValues(call(read, of(1, -2, 3)), 2, -4, 6);
    assertValues(call(read, of(1, -2, -3)), 1, -2, -3);
    assertEquals(3, traces.get());
  }

  @Test
  void itNestsAndItsResultsAreItsOwn() {
    NDArray calls = of(0);
    CompiledFunction inner =
        compile(
            x -> {
              calls.assign(calls.add(1));
              return x;
            });
    CompiledFunction outer = compile(x -> call(inner, call(inner, x).mul(2)));
    NDArray x = of(3);
    assertValues(call(outer, x), 6);
    assertValues(call(outer, x), 6);
    call(inner, x).close();
    try (Deferred deferred = Deferred.open()) {
      call(inner, x).close();
    }
    assertValues(x, 3);
    assertValues(calls, 6);
  }

  @Test
  void manyThreadsShareEachTrace() throws Exception {
    NDArray weights = ND.ones(16, 16);
    CompiledFunction f = compile(x -> x.matmul(weights).relu().sum());
    ExecutorService threads = Executors.newFixedThreadPool(8);
    try {
      List<Callable<Double>> tasks =
          IntStream.range(0, 2000)
              .<Callable<Double>>mapToObj(
                  n ->
                      () ->
                          ResourceScope.using(
                              () ->
                                  call(f, ND.full(Shape.of(1 + n % 4, 16), (double) n)).toDouble()))
              .toList();
      int n = 0;
      for (Future<Double> result : threads.invokeAll(tasks)) {
        assertEquals(256.0 * n * (1 + n % 4), result.get());
        n++;
      }
    } finally {
      threads.shutdown();
    }
    assertEquals(4, traces.get());
  }

  @Test
  void resultsGoToTheWorkspaceAndAssignmentsDoNot() {
    NDArray state = ND.zeros(256);
    CompiledFunction f = compile(x -> state.assign(x).add(1));
    WorkspaceConfig config = WorkspaceConfig.builder().initialSize(2048).spill(Spill.FAIL).build();
    try (Workspace workspace = WorkspaceManager.create(config)) {
      for (int i = 0; i < 3; i++) {
        try (ResourceScope cycle = workspace.enter()) {
          assertEquals(i + 1, call(f, ND.full(Shape.of(256), (double) i)).toFloatArray()[0]);
        }
      }
      assertEquals(2048, workspace.stats().peakBytes());
    }
    assertEquals(2, state.toFloatArray()[255]);
  }

  @Test
  void aScopeOwnsIt() {
    CompiledFunction f;
    try (ResourceScope scope = ResourceScope.open()) {
      f = compile(NDArray::exp);
    }
    assertTrue(f.isClosed());
    assertFails(ClosedResourceException.class, () -> call(f, of(1)), "function is closed");
  }
}
