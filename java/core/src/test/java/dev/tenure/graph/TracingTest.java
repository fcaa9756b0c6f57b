package dev.tenure.graph;

import static dev.tenure.Checks.assertFails;
import static dev.tenure.Checks.assertMentions;
import static dev.tenure.Checks.assertValues;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tenure.ArgumentException;
import dev.tenure.Cancellation;
import dev.tenure.CancelledException;
import dev.tenure.ClosedResourceException;
import dev.tenure.ND;
import dev.tenure.NoLeaks;
import dev.tenure.ResourceScope;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntConsumer;
import java.util.logging.Logger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** When a compiled function is traced, by which thread, and what it says of that. */
@ExtendWith(NoLeaks.class)
class TracingTest {
  private static final ArrayFunction SUM = in -> List.of(in.get(0).sum());
  private static final ArrayFunction READS_ITS_LENGTH =
      in -> List.of(in.get(0).max().mul(in.get(0).dim(0)));

  /** Calls a function that gives the length of a vector of ones. */
  private static void call(ArrayFunction f, int length) {
    ResourceScope.run(() -> assertValues(f.call(ND.ones(length)).get(0), length));
  }

  private static CompiledFunction compile(boolean shapeless, ArrayFunction f) {
    return shapeless ? Transforms.compileShapeless(f) : Transforms.compile(f);
  }

  /** The bound only turns a hang into a failure. */
  private static void await(CountDownLatch latch) {
    try {
      assertTrue(latch.await(60, SECONDS));
    } catch (InterruptedException interrupt) {
      throw new AssertionError(interrupt);
    }
  }

  private static void meet(CountDownLatch latch) {
    latch.countDown();
    await(latch);
  }

  private static void onThreads(int count, IntConsumer work) throws Exception {
    List<FutureTask<Boolean>> tasks =
        IntStream.range(0, count)
            .mapToObj(n -> new FutureTask<>(() -> work.accept(n), true))
            .toList();
    tasks.forEach(task -> new Thread(task).start());
    for (FutureTask<Boolean> task : tasks) {
      assertTrue(task.get(120, SECONDS));
    }
  }

  private static List<String> warningsOf(Runnable work) {
    List<String> warnings = new ArrayList<>();
    Logger logger = Logger.getLogger("dev.tenure");
    logger.setFilter(
        entry -> !entry.getMessage().startsWith("compile") || !warnings.add(entry.getMessage()));
    try {
      work.run();
    } finally {
      logger.setFilter(null);
    }
    return warnings;
  }

  @Test
  void theSignaturesThatWereUsedLastAreKept() {
    CompiledFunction f = Transforms.compile(SUM).keepSignatures(2);
    IntStream.of(1, 2, 1, 3, 1).forEach(n -> call(f, n));
    assertEquals(3, f.traceCount());
    call(f, 2);
    assertEquals(4, f.traceCount());
    f.keepSignatures(1);
    IntStream.of(2, 1).forEach(n -> call(f, n));
    assertEquals(5, f.traceCount());

    f.keepSignatures(Integer.MAX_VALUE);
    IntStream.range(0, 80).forEach(n -> call(f, 1 + n % 40));
    assertEquals(5 + 39, f.traceCount());
    assertFails(ArgumentException.class, () -> f.keepSignatures(0), "at least 1, not 0");
    f.close();
    assertFails(ClosedResourceException.class, () -> f.keepSignatures(3));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void tracingOnEveryCallIsWarnedOfOnce(boolean shapeless) {
    CompiledFunction f = compile(shapeless, READS_ITS_LENGTH);
    // A long life of warm calls does not hide it.
    IntStream.range(0, 300).forEach(n -> call(f, 1));
    List<String> warnings = warningsOf(() -> IntStream.range(2, 100).forEach(n -> call(f, n)));
    assertEquals(1, warnings.size());
    assertMentions(
        warnings.get(0), "(34,)", "keepSignatures", shapeless ? "ND.dimOf" : "compileShapeless");
  }

  @Test
  void warmingUpAndTracingNowAndThenAreNotWarnedOf() {
    CompiledFunction few = Transforms.compile(SUM);
    CompiledFunction many = Transforms.compile(SUM).keepSignatures(50);
    CompiledFunction rare = Transforms.compile(SUM);
    Runnable work =
        () -> {
          IntStream.range(0, 64).forEach(n -> call(few, 1 + n % 32));
          IntStream.range(0, 100).forEach(n -> call(many, 1 + n % 50));
          IntStream.range(0, 160).forEach(n -> call(rare, 1 + n / 2));
        };
    assertEquals(List.of(), warningsOf(work));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void differentSignaturesAreTracedAtOnceAndEachOnlyOnce(boolean shapeless) throws Exception {
    CountDownLatch tracing = new CountDownLatch(4);
    CompiledFunction f =
        compile(
            shapeless,
            in -> {
              if (in.get(0).dim(0) < 9) {
                meet(tracing);
              }
              return SUM.apply(in);
            });
    call(f, 9);
    onThreads(12, n -> call(f, 1 + n % 4));
    assertEquals(5, f.traceCount());
  }

  @Test
  void callsOfAllSizesShareAShapelessFunctionsFirstTrace() throws Exception {
    CountDownLatch calling = new CountDownLatch(8);
    CompiledFunction f =
        Transforms.compileShapeless(
            in -> {
              await(calling);
              return SUM.apply(in);
            });
    onThreads(
        8,
        n -> {
          calling.countDown();
          call(f, 1 + n);
        });
    assertEquals(1, f.traceCount());
  }

  @Test
  void threadsThatPushOutEachOthersTracesAllSucceed() {
    CompiledFunction f = Transforms.compile(SUM).keepSignatures(1);
    warningsOf(() -> IntStream.range(0, 400).parallel().forEach(n -> call(f, 1 + n % 7)));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aWaitCanBeCancelledAndAFailedTraceIsTakenOver(boolean shapeless) throws Exception {
    CountDownLatch tracing = new CountDownLatch(1);
    CountDownLatch cancelled = new CountDownLatch(1);
    AtomicBoolean first = new AtomicBoolean(true);
    CompiledFunction f =
        compile(
            shapeless,
            in -> {
              if (first.getAndSet(false)) {
                tracing.countDown();
                await(cancelled);
                throw new IllegalStateException("no luck");
              }
              return SUM.apply(in);
            });
    Runnable impatient =
        () -> {
          await(tracing);
          Cancellation soon = Cancellation.after(Duration.ofMillis(50));
          assertFails(CancelledException.class, () -> soon.within(() -> f.plan(ND.ones(3))));
          cancelled.countDown();
        };
    List<Runnable> roles =
        List.of(
            () -> assertFails(IllegalStateException.class, () -> call(f, 3), "no luck"),
            () -> ResourceScope.run(impatient::run),
            () -> {
              await(tracing);
              call(f, 3);
            });
    onThreads(3, n -> roles.get(n).run());
    assertEquals(1, f.traceCount());
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void tracesThatCallEachOtherDoNotDeadlock(boolean shapeless) throws Exception {
    CountDownLatch tracing = new CountDownLatch(2);
    List<CompiledFunction> pair = new ArrayList<>();
    for (int other : new int[] {1, 0}) {
      AtomicBoolean first = new AtomicBoolean(true);
      ArrayFunction body =
          in -> {
            if (first.getAndSet(false)) {
              meet(tracing);
              assertValues(Deferred.paused(() -> pair.get(other).call(ND.ones(3)).get(0)), 3);
            }
            return SUM.apply(in);
          };
      pair.add(compile(shapeless, body));
    }
    onThreads(2, n -> call(pair.get(n), 3));
  }
}
